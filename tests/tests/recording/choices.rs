//! The options that choose what is recorded, as flags and as variables.

use std::fs;

use clscope_tests::{Case, Driver, Lab, Outcome, Run, Running, Trace, number, program};

use crate::each;

/// Records twice: with the flag, and with the library alone and the flag's variable.
fn both_ways(flag: &str, steps: &str) -> [Trace; 2] {
    let lab = Lab::new();
    let (name, value) = flag.split_once('=').unwrap_or((flag, "1"));
    let variable = format!("CLSCOPE_{}", name[2..].replace('-', "_").to_uppercase());
    lab.through("LD_PRELOAD", "part.clscope").env(&variable, value).steps(steps).succeed();
    [lab.record(&[flag], lab.steps(steps)).succeeded(), lab.trace("part.clscope")]
}

fn kernel_names(trace: &Trace) -> Vec<&str> {
    let mut names: Vec<_> =
        trace.table("kernels").iter().flat_map(|row| row["name"].as_str()).collect();
    names.sort();
    names
}

#[test]
fn sampling_keeps_counts_exact_and_does_not_alias_with_a_loop() {
    for trace in both_ways("--sample=20", "launch a,b,c,d 5000 launch rare 2") {
        assert_eq!(trace.report()["sampled"], true);
        assert_eq!(trace.report()["partial"], false);
        for name in ["a", "b", "c", "d"] {
            let kernel = trace.kernel(name);
            assert_eq!(kernel["count"], 5000);
            // 250 are expected, give or take 16.
            assert!((150..350).contains(&number(kernel, "timed")), "{kernel}");
        }
        assert_eq!(trace.kernel("rare")["timed"], 2);
    }
}

#[test]
fn commands_without_calls() {
    for trace in both_ways("--no-calls", "launch bump 500") {
        trace.assert_whole(500);
        assert_eq!(trace.call_count("clSetKernelArg") + trace.call_count("clFinish"), 0);
    }
}

#[test]
fn calls_without_times() {
    for trace in both_ways("--no-times", "launch bump 500") {
        assert_eq!(trace.launches(), (500, 0));
        assert_eq!(trace.call_count("clFinish"), 5);
        assert!(trace.kernel("bump")["total_ns"].is_null());
    }
}

#[test]
fn kernels_by_pattern() {
    for trace in both_ways("--kernels=gr*,r?d", "launch red,green,blue,grey 50") {
        trace.assert_whole(150);
        assert_eq!(kernel_names(&trace), ["green", "grey", "red"]);
        assert_eq!(trace.report()["partial"], true);
    }
}

/// The fake driver starts in no time, so that the first launches are early on any machine.
fn timed_window(flags: &[&str]) -> Trace {
    let lab = Lab::fake("");
    let steps = "launch early 10 sleep 3000 launch middle 10 sleep 3000 launch late 10";
    let trace = lab.record(flags, lab.steps(steps)).succeeded();
    assert_eq!(trace.report()["partial"], true);
    trace
}

#[test]
fn a_delay_and_a_duration_make_a_window() {
    let trace = timed_window(&["--delay=2s", "--duration=3s"]);
    assert_eq!(kernel_names(&trace), ["middle"]);
    trace.assert_whole(10);
}

#[test]
fn a_duration_ends_the_recording_but_not_the_program() {
    assert_eq!(kernel_names(&timed_window(&["--duration=2s"])), ["early"]);
}

each!(paused_and_resumed: by_process_id(true), by_trace(false));

fn paused_and_resumed(by_pid: bool) {
    let lab = Lab::new();
    let steps = "launch red 10 pid await 1 launch green 20 say two await 2 launch red 30 \
                 say three await 3 launch green 40";
    let mut running = lab.recorder(&["--paused", "-o", "run.clscope"], lab.steps(steps)).start();
    let turn = |running: &mut Running, printed: &str, verb: &str, file: &str| {
        running.wait_for(printed);
        let pid = running.stdout().split_whitespace().nth(1).unwrap().to_owned();
        lab.clscope(&[verb, if by_pid { &pid } else { "run.clscope" }]).succeed();
        fs::write(lab.path(file), "").unwrap();
    };
    turn(&mut running, "\n", "resume", "1");
    turn(&mut running, "two", "pause", "2");
    turn(&mut running, "three", "resume", "3");
    running.wait().exited(0);
    let trace = lab.trace("run.clscope");
    assert_eq!(kernel_names(&trace), ["green"]);
    trace.assert_whole(60);
    assert_eq!(trace.report()["partial"], true);
    lab.clscope(&["pause", "run.clscope"]).run().exited(2);
}

#[test]
fn a_ring_keeps_the_latest_part_with_its_names_and_clocks() {
    let lab = Lab::new();
    let steps = "launch first 10 launch bump 150000 launch last 10 raise 9";
    let traced = lab.through("LD_PRELOAD", "part.clscope").env("CLSCOPE_RING", "1M");
    traced.steps(steps).run().exited(137);
    assert!(fs::metadata(lab.path("part.clscope")).unwrap().len() < 2 << 20);

    for trace in
        [lab.trace("part.clscope"), lab.record(&["--ring=1M"], lab.steps(steps)).exited(137)]
    {
        assert_eq!(kernel_names(&trace), ["bump", "last"]);
        assert_eq!(trace.kernel("last")["timed"], 10);
        let (count, timed) = trace.launches();
        assert!((5000..100_000).contains(&count) && timed == count, "{timed} of {count} are timed");
        assert_eq!(trace.report()["partial"], true);
        assert!(!trace.table("queues")[0]["device"].is_null());
    }
}

#[test]
fn what_a_ring_keeps_of_a_quiet_thread_is_a_share_of_all_its_time() {
    let lab = Lab::new();
    let trace = lab.record(&["--ring=256K"], lab.command(program("quiet_thread"))).succeeded();
    let [quiet, busy] = [0, 1].map(|queue| number(&trace.table("queues")[queue], "recorded_ns"));
    assert!(quiet > busy, "{quiet} and {busy} ns are recorded");
    assert_eq!(trace.report()["explanation"]["devices"][0]["recorded_ns"], quiet);
}

each!(stress_cases_still_pass:
    with_stacks("--stacks"),
    with_guarded_svm("--guard-svm"),
    without_calls("--no-calls"),
    in_private("--private"),
);

fn stress_cases_still_pass(flag: &str) {
    for name in [
        "callback_chain",
        "fork_after_init",
        "kill_after_finish",
        "sees_errno",
        "static_destructor",
        "svm",
    ] {
        let case = Case::named(name);
        assert_eq!(case.check(&case.lab(Driver::Pocl7), &case.build(), &[flag]), Outcome::Passed);
    }
}

each!(programs_see_no_difference:
    when_sampled("--sample=3"),
    without_times("--no-times"),
    when_paused("--paused"),
    with_no_kernel_chosen("--kernels=none"),
    with_a_ring("--ring=256K"),
);

fn programs_see_no_difference(flag: &str) {
    let cases = Case::all();
    let chosen = ["sees_", "threads_", "short_", "out_of", "user_event", "fork_"];
    for case in cases.iter().filter(|case| chosen.iter().any(|start| case.name.starts_with(start)))
    {
        let lab = Lab::new();
        let trace = lab.record(&[flag], lab.command(case.build())).exited(case.status());
        assert_eq!(trace.report()["lost_records"], 0, "{}", case.name);
    }
}

#[test]
fn a_ring_stays_bounded_while_a_service_makes_and_releases_objects() {
    let lab = Lab::fake("command_ns=0");
    let traced = lab.through("LD_PRELOAD", "part.clscope").env("CLSCOPE_RING", "1M");
    let size_after = |requests: u32| {
        traced.steps(&format!("serve {requests}")).succeed();
        let trace = lab.trace("part.clscope");
        // The oldest launch may have lost its kernel, which was made just before it, to the wrap.
        assert!(number(trace.kernel("bump"), "count") + 1 >= trace.launches().0);
        let size = fs::metadata(&trace.path).unwrap().len();
        fs::remove_file(&trace.path).unwrap();
        size
    };
    let (earlier, later) = (size_after(70_000), size_after(140_000));
    assert!(later < earlier + earlier / 10, "it grew from {earlier} to {later} bytes");
}

#[test]
fn a_pause_and_its_end_hold_for_processes_that_start_later() {
    let lab = Lab::new();
    let line = "\"$0\" launch red 1; clscope resume run.clscope; \"$0\" launch green 2; \
                clscope pause run.clscope; \"$0\" launch blue 3";
    let mut script = lab.shell(&format!("set -e; {line}"));
    lab.recorder(&["--paused", "-o", "run.clscope"], script.arg(program("steps"))).succeed();
    assert_eq!(kernel_names(&lab.trace("run.clscope")), ["green"]);
}
