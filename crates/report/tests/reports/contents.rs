use clscope_analysis::synthetic::{Arg, Outcome, Script, Work, load, ticks, write_chunks};
use clscope_analysis::{Filter, Object, Selection};
use clscope_format::api::id;
use clscope_format::settings::Settings;
use clscope_format::{Note, NoteKind, Record, key};
use clscope_report::log::{self, Style};
use serde_json::json;

use crate::{MS, assert_fields, assert_has, read, report};

fn app() -> (Script, Object, Object) {
    let mut app = Script::new(7);
    let (device, kernel) = (app.device("Some GPU"), app.kernel("bump"));
    let queue = app.queue(device);
    (app, queue, kernel)
}

pub fn ordinary() -> Script {
    let (mut app, queue, bump) = app();
    let odd = app.kernel("odd\x1b[2J名");
    app.note(NoteKind::RANGE_BEGIN, "frame");
    app.enqueue(queue, Work::transfer(id::clEnqueueWriteBuffer, 4_000_000, MS));
    app.note(NoteKind::RANGE_BEGIN, "solve");
    for ns in [MS, 2 * MS, 6 * MS] {
        app.launch(queue, bump, ns);
    }
    (0..2).for_each(|_| app.note(NoteKind::RANGE_END, ""));
    app.launch(queue, odd, 3 * MS);
    app.call(id::clSetKernelArg, 100, &[("error", Arg::Int(-49i64 as u64))]);
    app.finish(queue);
    app
}

#[test]
fn the_text_has_each_figure() {
    let (text, _) = report([ordinary()]);
    assert!(text.starts_with("device#1 (Some GPU) was busy"), "{text}");
    assert_has(&text, "bump 9.00 ms 75.0% 3 1.00 ms 2.00 ms 6.00 ms 6.00 ms");
    assert_has(&text, "write 1.00 ms 1 3.81 MiB 4.00 GB/s");
    assert_has(&text, "queue#1 device#1 5 13.0 ms 100.0% 2.00 ms");
    assert_has(&text, "frame 10.0 ms 76.9% 4 1");
    assert_has(&text, "clSetKernelArg CL_INVALID_ARG_INDEX 1");
    assert!(!text.contains('\x1b') && text.contains("odd\\u{1b}[2J名"));
}

#[test]
fn the_json_has_each_figure() {
    let (_, json) = report([ordinary()]);
    assert_fields(
        &json,
        json!({"complete": true, "lost_records": 0, "partial": false, "sampled": false}),
    );
    assert_fields(
        &json["processes"][0],
        json!({"pid": 7, "host": "host", "rank": null, "command": ["./app"]}),
    );
    assert_fields(
        &json["queues"][0],
        json!({"id": "queue#1", "device": "Some GPU", "commands": 5, "busy_ns": 13 * MS}),
    );
    assert_fields(
        &json["kernels"][0],
        json!({"name": "bump", "count": 3, "timed": 3, "total_ns": 9 * MS, "min_ns": MS, "median_ns": 2 * MS, "max_ns": 6 * MS}),
    );
    assert_eq!(json["kernels"][1]["name"], "odd\x1b[2J名");
    assert_fields(
        &json["transfers"][0],
        json!({"kind": "write", "count": 1, "bytes": 4_000_000, "total_ns": MS}),
    );
    assert_fields(
        &json["calls"][3],
        json!({"name": "clSetKernelArg", "count": 1, "errors": 1, "total_ns": 100}),
    );
    assert_fields(&json["ranges"][1], json!({"path": ["frame", "solve"], "device_ns": 9 * MS}));
    assert_fields(&json["ranges"][2], json!({"name": null, "device_ns": 3 * MS}));
}

#[test]
fn what_was_not_timed_is_null_and_never_zero() {
    let (mut app, queue, kernel) = app();
    app.enqueue(queue, Work { outcome: Outcome::Stamps([0, 1, 2, 3]), ..Work::launch(kernel, 1) });
    app.finish(queue);
    let (text, json) = report([app]);
    assert_fields(
        &json["kernels"][0],
        json!({"count": 1, "timed": 0, "total_ns": null, "median_ns": null}),
    );
    assert_fields(&json["queues"][0], json!({"busy_ns": null, "wait": null}));
    assert_has(&text, "1 command had fake, zero, backward or wrapped timestamps");
}

#[test]
fn a_sampled_total_is_shown_as_an_estimate() {
    let (mut app, queue, kernel) = app();
    app.settings(&Settings { sample: Some(10), ..Settings::default() });
    for launch in 0..100 {
        let outcome = if launch % 10 == 9 { Outcome::Sampled } else { Outcome::NotSampled };
        app.enqueue(queue, Work { outcome, ..Work::launch(kernel, MS) });
    }
    app.finish(queue);
    let (text, json) = report([app]);
    let estimate = json!({"total_ns": 100 * MS, "error_ns": 0});
    assert_fields(
        &json["kernels"][0],
        json!({"count": 100, "timed": 10, "total_ns": 10 * MS, "estimate": estimate}),
    );
    assert_fields(&json, json!({"sampled": true, "partial": false}));
    assert_eq!(json["queues"][0]["busy_ns"], 100 * MS);
    assert_has(&text, "bump ~100 ms ± 0 ns 100.0% 100 10");
}

#[test]
fn busy_shares_are_of_the_recorded_time() {
    let (mut app, queue, kernel) = app();
    for paused_ns in [92 * MS, 0] {
        app.now += 3 * MS;
        app.launch(queue, kernel, MS);
        app.finish(queue);
        if paused_ns > 0 {
            app.note(NoteKind::PAUSED, "");
            app.now += paused_ns;
            app.note(NoteKind::RESUMED, "");
        }
    }
    let (text, json) = report([app]);
    let device = &json["explanation"]["devices"][0];
    let (recorded, total) = (&device["recorded_ns"], &device["total_ns"]);
    assert_eq!(*recorded, json["queues"][0]["recorded_ns"]);
    assert_eq!(recorded.as_u64().map(|ns| ns + 92 * MS), total.as_u64());
    assert_has(&text, "39.9% of the recorded 5.01 ms.");
    assert_has(&text, "queue#1 device#1 2 2.00 ms 39.9%");
    assert_has(&text, "busy 2.00 ms 39.9%");
}

#[test]
fn a_filter_that_leaves_no_command_is_named_as_the_cause() {
    let (mut app, queue, kernel) = app();
    app.launch(queue, kernel, MS);
    app.finish(queue);
    let device = app.device("Other GPU");
    app.queue(device);
    let (_, file) = load([app]);
    let (text, _) = read(&file, &Filter { queues: vec!["2".into()], ..Filter::default() });
    assert_has(&text, "No command matches the filters.");
}

#[test]
fn sampling_is_suggested_only_where_timing_distorts_the_run() {
    for (kernel_ns, suggested) in [(1000, true), (20_000, false), (MS, false)] {
        let (mut app, queue, kernel) = app();
        for _ in 0..1000 {
            app.launch(queue, kernel, kernel_ns);
            app.finish(queue);
            app.now += 2000;
            let note = Note {
                kind: NoteKind::COLLECTED,
                at: ticks(app.now),
                values: [4000, 1],
                text: &[],
            };
            app.stream().record(&Record::Note(note));
        }
        let (text, json) = report([app]);
        assert_fields(&json["cost"], json!({"timing_ns": 2 * MS, "should_sample": suggested}));
        assert_eq!(text.contains("--sample 100"), suggested);
    }
}

#[test]
fn an_abrupt_ending_is_told_in_full() {
    let (mut app, queue, kernel) = app();
    app.launch(queue, kernel, MS);
    app.note(NoteKind::UNKNOWN_EXTENSION, "clSumEXAMPLE");
    app.exits = false;
    let mut chunks = app.end();
    let last = &mut chunks.last_mut().unwrap().header;
    (last.inside, last.lost) = (Some((id::clFinish, ticks(2000))), 3);
    let mut recorder = Script::new(6);
    recorder.fact(Object::PROCESS, key::RECORDED_PID, &7u32.to_le_bytes());
    recorder.fact(Object::PROCESS, key::WAIT_STATUS, &11u32.to_le_bytes());
    let file = tempfile::NamedTempFile::new().unwrap();
    write_chunks(file.path(), chunks.into_iter().chain(recorder.end())).unwrap();

    let (text, json) = read(file.path(), &Filter::default());
    assert_fields(&json, json!({"complete": false, "lost_records": 3}));
    assert_eq!(json["processes"].as_array().unwrap().len(), 1);
    assert_has(&text, "app (pid 7) was killed by SIGSEGV");
    assert_has(&text, "Thread 7 of app (pid 7) was inside clFinish, entered at 0.000002 s");
    assert_has(&text, "3 records could not be written");
    assert_has(&text, "1 command had no device times");
    assert_has(&text, "not recorded: clSumEXAMPLE");
}

#[test]
fn the_log_has_a_line_for_each_selected_call() {
    let (trace, _file) = load([ordinary()]);
    let log = |selection: &Selection, style| {
        let mut out = Vec::new();
        log::write(&trace, selection, style, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    };
    let all = Selection::all(&trace);
    assert_eq!(log(&all, Style::default()).lines().count(), 7);
    assert_has(
        &log(&all, Style::default()),
        "0.000000000 1.00 µs 7 clEnqueueWriteBuffer(queue=queue#1,",
    );
    assert_has(&log(&all, Style::default()), "= CL_SUCCESS [waited 2.50 µs, ran 1.00 ms]");
    assert_eq!(log(&all, Style { errors_only: true, ..Style::default() }).lines().count(), 1);
    let bump = Filter { kernels: vec!["b*".into()], ..Filter::default() }.select(&trace);
    assert_eq!(log(&bump, Style::default()).lines().count(), 3);
}
