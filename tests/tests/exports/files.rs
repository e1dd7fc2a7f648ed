//! Where an export goes, and what is left when it cannot.

use std::fs;

use clscope_tests::{Build, Lab, Run, program};

/// A lab that holds `run.clscope`, which is long enough for several blocks.
fn lab() -> Lab {
    let lab = Lab::new();
    let mut program = lab.command(Build::file("bench/yardstick.c").finish());
    lab.recorder(&["-o", "run.clscope"], program.args(["launch", "5000"])).succeed();
    lab
}

#[test]
fn the_name_gives_the_format_and_the_format_the_name() {
    let lab = lab();
    let script = "set -eo pipefail
        for pair in chrome:json perfetto:pftrace csv:csv jsonl:jsonl; do
            format=${pair%:*} extension=${pair#*:}
            clscope export --no-calls --format $format run.clscope
            clscope export --no-calls -o new/x.$extension.gz run.clscope
            gzip -dc new/x.$extension.gz | cmp - run.$extension
        done
        clscope export --no-calls -o odd.name run.clscope && cmp odd.name run.json
        clscope export --no-calls --format csv -o odd.json run.clscope && cmp odd.json run.csv";
    lab.shell(script).succeed().assert_says("wrote run.pftrace");
}

#[test]
fn the_input_is_never_overwritten() {
    let lab = lab();
    let before = fs::read(lab.path("run.clscope")).unwrap();
    lab.shell("ln -s run.clscope link.out && ln run.clscope same.out").succeed();
    for command in ["export", "merge"] {
        for output in ["run.clscope", "link.out", "same.out"] {
            lab.clscope(&[command, "-o", output, "."]).run().exited(2).assert_says(output);
        }
    }
    assert!(fs::read(lab.path("run.clscope")).unwrap() == before);
}

#[test]
fn traces_and_exports_do_not_take_each_other_s_names() {
    let lab = lab();
    for (command, name) in [("export", "x.clscope"), ("merge", "x.json"), ("merge", "x.clscope.gz")]
    {
        lab.clscope(&[command, "-o", name, "."]).run().exited(2).assert_says("is a name for");
    }
    assert_eq!(lab.list("."), ["run.clscope"]);
}

#[test]
fn a_failed_export_leaves_the_old_file_and_nothing_else() {
    let lab = lab();
    fs::write(lab.path("out.json"), "good").unwrap();
    let export = "ulimit -f 1024; clscope export -o out.json run.clscope";
    lab.shell(&format!("trap '' XFSZ; {export}")).run().exited(2).assert_says("too large");
    assert_eq!(lab.list("."), ["out.json", "run.clscope"]);
    assert_ne!(lab.shell(&format!("ulimit -c 0; {export}")).run().status, 0);
    lab.clscope(&["export", "-o", "out.json", "missing.clscope"]).run().exited(2);
    assert_eq!(fs::read_to_string(lab.path("out.json")).unwrap(), "good");
}

#[test]
fn streams_are_written_in_place() {
    let lab = lab();
    let output =
        lab.shell("set -o pipefail; clscope export -o - run.clscope | head -c 1").succeed();
    assert_eq!((&*output.stdout, &*output.stderr), ("{", ""));
    let full = lab.clscope(&["export", "-o", "/dev/full", "run.clscope"]).run();
    full.exited(2).assert_says("no space left");
    let script =
        "mkfifo pipe.csv; clscope export -o pipe.csv run.clscope & head -c 4 pipe.csv; wait";
    assert_eq!(lab.shell(script).succeed().stdout, "kind");
}

#[test]
fn a_json_too_big_for_a_browser_is_pointed_out() {
    let lab = Lab::new();
    // Each command repeats the name of its range, so a small trace makes a big export.
    let trace = lab.record(&[], lab.command(program("long_range"))).succeeded();
    let export =
        |format| trace.command(&["export", "--format", format, "-o", "/dev/null"]).succeed();
    export("chrome").assert_says("--format perfetto");
    assert_eq!(export("perfetto").stderr, "");
}
