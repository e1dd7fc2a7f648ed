//! What findings and sources say of traces that no driver here gives.

use clscope_analysis::synthetic::{Arg, Script, load, ticks};
use clscope_analysis::{EntryId, Object, ObjectKind, Selection, Trace};
use clscope_explain::{Finding, Findings, kernel_source, program_files};
use clscope_format::api::id;
use clscope_format::{Note, NoteKind, Record, key};

const MS: u64 = 1_000_000;

fn findings(trace: &Trace, rule: &str) -> Vec<Finding> {
    let all = Findings::of(trace, &Selection::all(trace), &[]).findings;
    all.into_iter().filter(|finding| finding.rule == rule).collect()
}

fn program(app: &mut Script, source: Option<&str>) -> Object {
    let program = app.object(ObjectKind::Program);
    app.fact(program, key::CONTENT_HASH, &program.number.to_le_bytes());
    source.inspect(|source| app.fact(program, key::SOURCE, source.as_bytes()));
    program
}

#[test]
fn the_surplus_of_a_rule_comes_after_what_is_shown() {
    let mut app = Script::new(100);
    for _ in 0..25 {
        let args = [("program", Arg::Object(program(&mut app, None)))];
        app.call(id::clBuildProgram, MS, &args);
        app.call(id::clBuildProgram, MS, &args);
    }
    let (trace, _file) = load([app]);
    let found = findings(&trace, "repeated-build");
    assert_eq!(found.len(), 21);
    assert_eq!(
        found[20].message,
        "5 more findings of this rule, with up to 5.00 ms at stake in all."
    );
}

#[test]
fn a_build_in_the_background_lasts_until_its_callback() {
    let mut app = Script::new(100);
    let [failing, endless] = [(); 2].map(|()| program(&mut app, Some("")));
    for program in [failing, endless] {
        let args = [("program", Arg::Object(program)), ("notify", Arg::Int(0x1000))];
        app.call(id::clBuildProgram, MS, &args);
    }
    app.now = 70 * MS;
    app.thread(101);
    app.fact(failing, key::BUILD_STATUS, &(-2i32).to_le_bytes());
    app.fact(failing, key::BUILD_LOG, b"no such name\0");
    app.call(id::build_callback, MS, &[("program", Arg::Object(failing))]);
    let (trace, _file) = load([app]);

    let (_, listing) = program_files(&trace, &Selection::all(&trace));
    assert!(listing.contains("program#1\n  clBuildProgram: 70.0 ms, failed\n"), "{listing}");
    assert!(listing.contains("program#2\n  clBuildProgram: never called back\n"), "{listing}");
    let [failure] = &findings(&trace, "build-failure")[..] else { panic!("not one failure") };
    assert_eq!(failure.message, "program#1 did not build.");
    assert_eq!(failure.detail, ["no such name"]);
}

#[test]
fn a_kernel_without_a_source_gets_anothers_only_where_that_is_the_one() {
    let mut app = Script::new(100);
    let first = program(&mut app, Some("\nkernel void one() {\n}\nkernel void two() {}"));
    program(&mut app, Some("kernel void two() { other(); }"));
    let binary = program(&mut app, None);
    for (name, program) in [("two", first), ("one", binary), ("two", binary), ("three", binary)] {
        let entry = Object::new(ObjectKind::Entry, app.kernel(name).number);
        app.fact(entry, key::PROGRAM, &program.pack().to_le_bytes());
    }
    app.call(id::clFlush, 1000, &[]);
    let (trace, _file) = load([app]);
    let found = [0, 1, 2, 3]
        .map(|entry| kernel_source(&trace, EntryId(entry)).map(|it| (it.program, it.lines)));
    assert_eq!(found, [Some((first, Some(4..=4))), Some((first, Some(2..=3))), None, None]);
}

#[test]
fn idle_time_that_clscope_caused_is_not_blamed_on_the_program() {
    let mut app = Script::new(100);
    let (device, kernel) = (app.device("GPU"), app.kernel("bump"));
    let queue = app.queue(device);
    app.launch(queue, kernel, MS);
    app.finish(queue);
    let (at, length) = (ticks(app.now + 30 * MS), ticks(30 * MS).0 - ticks(0).0);
    let note = Note { kind: NoteKind::COLLECTED, at, values: [length, 0], text: &[] };
    app.stream().record(&Record::Note(note));
    app.now += 31 * MS;
    app.launch(queue, kernel, MS);
    app.finish(queue);
    let (trace, _file) = load([app]);
    let finding = &findings(&trace, "idle-device")[0];
    assert!(
        finding.message.ends_with("For 30.0 ms, clscope was fetching device times."),
        "{finding}"
    );
    assert!(finding.fix.contains("--sample"), "{finding}");
}
