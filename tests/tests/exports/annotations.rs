//! One annotated program in C, C++, Rust and Python: recorded, as a layer, and alone.

use std::fs;
use std::process::Command;

use clscope_tests::{Build, Lab, Run, Trace, cargo_build, number, program, python, repository};
use serde_json::{Value, json};

use crate::rows;

fn assert_annotated(trace: &Trace) {
    let names =
        |kind| -> Value { rows(trace, &[], kind).iter().map(|it| it["name"].clone()).collect() };
    assert_eq!(names("range"), json!(["setup", "step", "step", "step"]));
    assert_eq!(names("mark"), json!(["done"]));
    let (setup, calls) = (&rows(trace, &[], "range")[0], trace.calls());
    assert!(number(setup, "start_ns") <= number(calls[0], "start_ns"));
    assert!(number(setup, "end_ns") >= number(calls[0], "end_ns"));

    let fills = trace.commands().into_iter();
    let fills: Vec<_> =
        fills.map(|it| json!([it["range"], it["queue_name"], it["memory"]])).collect();
    assert_eq!(fills, vec![json!(["step", "main queue", "buffer#1 \"counter\""]); 3]);
    assert_eq!(trace.report()["partial"], true);
}

fn assert_works(make: impl Fn(&Lab) -> Command) {
    let lab = Lab::new();
    let alone = make(&lab).succeed();
    assert_eq!((alone.stderr, lab.list(".")), (String::new(), Vec::new()));
    assert_annotated(&lab.record(&[], make(&lab)).succeeded());
    let mut layered = make(&lab);
    layered.env("OPENCL_LAYERS", lab.library()).env("CLSCOPE_OUTPUT", "layer.clscope").succeed();
    assert_annotated(&lab.trace("layer.clscope"));
}

#[test]
fn c() {
    assert_works(|lab| lab.command(program("annotated")));
}

#[test]
fn cpp() {
    let lab = Lab::new();
    fs::copy(repository().join("tests/programs/annotated.c"), lab.path("annotated.cpp")).unwrap();
    let program = Build::file(lab.path("annotated.cpp")).flags(["-pedantic"]).finish();
    assert_works(|lab| lab.command(&program));
}

#[test]
fn rust() {
    let program = cargo_build(&["--package", "clscope-annotate", "--example", "annotated"]);
    assert_works(|lab| lab.command(&program));
}

#[test]
fn the_documented_python() {
    let page = fs::read_to_string(repository().join("docs/annotations.md")).unwrap();
    let blocks = page.split("```python\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let script: String = blocks.collect();
    assert_works(|lab| {
        let mut python = lab.command(python());
        python.args(["-c", &script]);
        python
    });
}

#[test]
fn the_header_can_be_compiled_away() {
    let lab = Lab::new();
    let program = Build::file("tests/programs/annotated.c").flags(["-DCLSCOPE_DISABLE"]).finish();
    let trace = lab.record(&[], lab.command(program)).succeeded();
    assert_eq!((rows(&trace, &[], "range").len(), trace.commands().len()), (0, 4));
}
