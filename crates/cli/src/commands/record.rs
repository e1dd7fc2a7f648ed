//! `clscope record`.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::builder::BoolishValueParser;
use clscope_analysis::{Source, text};
use clscope_format::names::DEFAULT_OUTPUT;
use clscope_format::settings::{self, Settings};
use clscope_record::{Recording, StartError};

use crate::input::Filters;
use crate::output::{Progress, warn};

/// A summary takes about as much memory as there are bytes of records. If that got `record` killed,
/// the program's exit status would be lost.
const MAX_SUMMARISED: u64 = 1 << 30;

#[derive(clap::Args, Default)]
#[command(after_help = "Examples:
  clscope record -- ./app --size 1024
  clscope record -o run.clscope --stacks -- python3 train.py
  clscope record --sample 100 --delay 5s --duration 2s -- ./app
  clscope record --ring 64M -- ./service
  mpirun -n 4 clscope record -o job/%r.clscope -- ./app")]
pub struct Args {
    /// The trace to write: %p is the process id, %h the host, %r the MPI rank, %e the program
    #[arg(short, long, value_name = "FILE", default_value = DEFAULT_OUTPUT, env = settings::OUTPUT)]
    output: PathBuf,
    /// Print no summary
    #[arg(short, long)]
    quiet: bool,
    /// Record where each enqueue, build, allocation and failed call came from
    #[arg(long, env = settings::STACKS, value_parser = BoolishValueParser::new())]
    stacks: bool,
    /// Catch host writes to coarse-grained SVM that is not mapped
    #[arg(long, env = settings::GUARD_SVM, value_parser = BoolishValueParser::new())]
    guard_svm: bool,
    /// Sample the devices' load, clocks, power, temperature and memory
    #[arg(long)]
    telemetry: bool,
    /// Leave out kernel sources, build logs and the values of kernel arguments
    #[arg(long, env = settings::PRIVATE, value_parser = BoolishValueParser::new())]
    private: bool,
    #[command(flatten)]
    less: Less,
    /// The program and its arguments
    #[arg(value_name = "CMD", required = true, trailing_var_arg = true, help_heading = None::<&str>)]
    command: Vec<OsString>,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Recording less")]
struct Less {
    /// Time about one command in N. Counts stay exact
    #[arg(long, value_name = "N", env = settings::SAMPLE, value_parser = settings::parse_sample)]
    sample: Option<u32>,
    /// Keep the commands, and no call but those that enqueue them
    #[arg(long, env = settings::NO_CALLS, value_parser = BoolishValueParser::new())]
    no_calls: bool,
    /// Keep the calls, and ask the driver for no device times
    #[arg(long, env = settings::NO_TIMES, value_parser = BoolishValueParser::new())]
    no_times: bool,
    /// Keep only the launches of kernels that match, such as 'gemm*,reduce'
    #[arg(long, value_name = "PATTERNS", env = settings::KERNELS)]
    kernels: Option<String>,
    /// Start to record after this time, such as 500ms or 2m
    #[arg(long, value_name = "TIME", env = settings::DELAY, value_parser = settings::parse_duration)]
    delay: Option<Duration>,
    /// Stop recording after this time. The program goes on
    #[arg(long, value_name = "TIME", env = settings::DURATION, value_parser = settings::parse_duration)]
    duration: Option<Duration>,
    /// Record nothing until `clscope resume`, or until the program calls clscope_resume()
    #[arg(long, env = settings::PAUSED, value_parser = BoolishValueParser::new())]
    paused: bool,
    /// Keep only the latest records of each process, such as 64M of them
    #[arg(long, value_name = "SIZE", env = settings::RING, value_parser = settings::parse_ring)]
    ring: Option<u64>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    args.record().map(|(status, _)| status.into())
}

/// Records everything that `command` does. Gives its status, and where the trace went.
pub(super) fn record(command: Vec<OsString>, output: &Path, quiet: bool) -> Result<(u8, PathBuf)> {
    Args { command, output: output.into(), quiet, ..Args::default() }.record()
}

impl Args {
    fn settings(&self) -> Settings {
        let Self { stacks, guard_svm, private, .. } = *self;
        let Less { sample, no_calls, no_times, ref kernels, delay, duration, paused, ring } =
            self.less;
        let (sample, kernels) = (sample.filter(|every| *every > 1), kernels.clone());
        Settings {
            sample,
            no_calls,
            no_times,
            kernels,
            delay,
            duration,
            paused,
            ring,
            stacks,
            guard_svm,
            private,
        }
    }

    fn record(&self) -> Result<(u8, PathBuf)> {
        let rivals = clscope_devices::Rivals::start();
        let recording = match Recording::start(&self.command, &self.output, &self.settings()) {
            Ok(recording) => recording,
            Err(error) => {
                let error: StartError = error.downcast()?;
                warn(&error);
                return Ok((error.status(), self.output.clone()));
            }
        };
        let sampler = self.telemetry.then(|| clscope_devices::Sampler::start(recording.pid()));
        let mut ended = recording.wait()?;
        rivals.finish(ended.stream());
        if let Some(sampler) = sampler {
            sampler.finish(ended.stream());
        }
        let progress = Progress::new("packing");
        let symbols =
            |part: &_| if self.stacks { clscope_symbols::resolve(part) } else { Vec::new() };
        let packed = ended.pack(symbols, &mut |done, all| progress.set(done, all));
        drop(progress);
        packed.notices.iter().for_each(warn);
        if !self.quiet {
            self.summarise(&packed.path).unwrap_or_else(warn);
        }
        Ok((packed.status, packed.path))
    }

    fn summarise(&self, path: &Path) -> Result<()> {
        let shown = std::env::current_dir()
            .ok()
            .and_then(|here| path.strip_prefix(here).ok())
            .unwrap_or(path);
        let everything = Filters::default();
        let source = Source::open(&[path], everything.options())?;
        if source.bytes() > MAX_SUMMARISED {
            let (name, size) = (shown.display(), text::bytes(source.bytes()));
            warn(format_args!(
                "wrote {name}. Its summary takes about {size} of memory: clscope report {name}"
            ));
            return Ok(());
        }
        let (trace, _) = everything.read(&source)?;
        match clscope_devices::why_empty(&trace, &self.command) {
            Some(cause) => warn(format_args!("wrote {}. {cause}", shown.display())),
            None => {
                warn(format_args!("wrote {0}. Open it with: clscope view {0}", shown.display()));
                std::io::stderr().write_all(clscope_report::summary(&trace).as_bytes())?;
            }
        }
        Ok(())
    }
}
