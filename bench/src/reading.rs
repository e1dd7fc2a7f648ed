//! The time and memory that it takes to read big traces.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clscope_tests::{Lab, Run, Terminal, Trace};

use crate::Bench;
use crate::measure::{MIB, Usage, bytes_in, discard, measure, status_bytes};
use crate::rounds::{Series, interleave};
use crate::yardstick::{Workload, iteration_ns};

const READERS: [&str; 3] = ["report", "view", "check"];

fn read_with(reader: &str, trace: &Trace) -> Result<Usage> {
    if reader == "view" {
        return first_frame(trace);
    }
    let (usage, output) = measure(&mut trace.command(&[reader]))?;
    output.exited(0);
    Ok(usage)
}

/// Until the tabs are on the screen, which they are not while the trace loads.
fn first_frame(trace: &Trace) -> Result<Usage> {
    let start = Instant::now();
    let mut viewer = Terminal::start(&trace.command(&["view"]), 160, 48);
    while !viewer.text().contains("1 Timeline") {
        ensure!(viewer.status().is_none(), "the viewer ended: {}", viewer.text());
        sleep(Duration::from_millis(2));
    }
    let seconds = start.elapsed().as_secs_f64();
    let peak_bytes = status_bytes(viewer.pid() as u32, "VmHWM").context("the viewer ended")?;
    viewer.send("q");
    viewer.wait();
    Ok(Usage { seconds, busy_seconds: None, peak_bytes })
}

fn split(runs: &[Usage]) -> (Series, Series) {
    (runs.iter().map(|run| run.seconds).collect(), runs.iter().map(|run| run.peak_bytes).collect())
}

impl Bench {
    /// A checked trace of so many launches, and the seconds that the yardstick's loop took.
    fn recorded(&self, count: u64) -> Result<(Trace, f64)> {
        const OUTPUT: &str = "big.clscope";
        let workload = Workload::launches(count);
        let command = self.yardstick.command(&self.lab, workload);
        let (_, output) = measure(&mut self.lab.recorder(&["-o", OUTPUT], command))?;
        let seconds = iteration_ns(output)? * count as f64 / 1e9;
        let trace = self.lab.trace(OUTPUT);
        workload.check(&trace)?;
        Ok((trace, seconds))
    }

    pub fn read(&self) -> Result<()> {
        let full = self.count(10_000_000);
        for count in [full / 10, full] {
            let (trace, run_seconds) = self.recorded(count)?;
            println!("\n{count} launches, which ran for {run_seconds:.2} s");
            println!(
                "  {:<8}{:>10}{:25}{:>10}{:25}{:>10}",
                "", "ms", "", "run ÷ this", "", "B a launch"
            );
            let all = interleave(self.options.rounds, &READERS, |name| read_with(name, &trace))?;
            let all: Vec<_> = all.iter().map(|runs| split(runs)).collect();
            for (name, (seconds, bytes)) in READERS.iter().zip(&all) {
                let (ms, share) = (seconds.map(|s| s * 1e3), seconds.map(|s| run_seconds / s));
                println!("  {name:<8}{ms}{share:.1}{:.1}", bytes.map(|bytes| bytes / count as f64));
            }
            println!("  check takes{:.2}times as long as report", all[2].0.over(&all[0].0));
            discard(&trace.path)?;
        }
        Ok(())
    }

    /// Exports stream, so their memory should not grow with the trace.
    pub fn export(&self) -> Result<()> {
        let full = self.count(10_000_000);
        for count in [full / 10, full] {
            let (trace, _) = self.recorded(count)?;
            println!("\nexport of {count} launches, one run");
            println!("  {:<10}{:>10}{:>10}{:>10}", "", "s", "cores", "MiB");
            for format in ["chrome", "perfetto", "csv", "jsonl"] {
                let args = ["export", "--format", format, "-o", "/dev/null"];
                let (usage, output) = measure(&mut trace.command(&args))?;
                output.exited(0);
                let cores = usage.busy_seconds.context("no processor time")? / usage.seconds;
                let (seconds, size) = (usage.seconds, usage.peak_bytes / MIB);
                println!("  {format:<10}{seconds:>10.2}{cores:>10.1}{size:>10.1}");
            }
            discard(&trace.path)?;
        }
        Ok(())
    }

    pub fn perfetto(&self) -> Result<()> {
        const JSON: &str = "big.json";
        let count = self.count(1_000_000);
        let (trace, _) = self.recorded(count)?;
        trace.command(&["export", "-o", JSON]).succeed();
        let size = bytes_in(&self.lab.path(JSON))? as f64 / MIB;
        // Perfetto takes minutes a round.
        let rounds = self.options.rounds.min(3);
        println!("\n{count} launches, {size:.0} MiB as JSON: ms to open, over {rounds} rounds");

        let all = interleave(rounds, &["view", "Perfetto"], |name| match *name {
            "view" => Ok(first_frame(&trace)?.seconds * 1e3),
            _ => self.perfetto_ms(JSON, count + 1),
        })?;
        let [view, perfetto] = [0, 1].map(|index| Series::from_iter(all[index].iter().copied()));
        println!("  view    {view}\n  Perfetto{perfetto}(its WebAssembly engine, less start-up)");
        println!("  Perfetto takes{:.1}times as long", perfetto.over(&view));
        discard(&self.lab.path(JSON))?;
        discard(&trace.path)
    }

    fn perfetto_ms(&self, file: &str, kernels: u64) -> Result<f64> {
        let mut node = self.lab.perfetto(file);
        node.arg("select count(*) from slice where category = 'kernel'");
        let answer = measure(&mut node)?.1.exited(0).json();
        ensure!(answer["results"][0][0][0] == kernels, "Perfetto lost kernels: {answer}");
        answer["load_ms"].as_f64().context("no load time")
    }

    /// The fake driver makes the files, because a real one would take minutes to start so often.
    pub fn ranks(&self) -> Result<()> {
        const LAUNCHES: u64 = 10_000;
        let ranks = self.count(1000);
        let lab = Lab::fake("command_ns=100");
        println!("\nreport on ranks of {LAUNCHES} launches each");
        println!("  {:<8}{:>10}{:25}{:>10}", "ranks", "ms", "", "MiB");
        let mut made = 0;
        for wanted in [ranks / 100, ranks / 10, ranks].into_iter().filter(|wanted| *wanted > 0) {
            for rank in made..wanted {
                let steps = lab.steps(&format!("launch bump {LAUNCHES}"));
                let mut recorder = lab.recorder(&["--quiet", "-o", "job/%r.clscope"], steps);
                recorder.env("OMPI_COMM_WORLD_RANK", rank.to_string()).succeed();
            }
            made = wanted;
            let job = lab.trace("job");
            job.assert_whole(made * LAUNCHES);
            let runs = interleave(self.options.rounds, &["report"], |name| read_with(name, &job))?;
            let (seconds, bytes) = split(&runs[0]);
            println!(
                "  {made:<8}{}{:.1}",
                seconds.map(|s| s * 1e3),
                bytes.map(|bytes| bytes / MIB)
            );
        }
        Ok(())
    }
}
