//! The Intercept Layer's Chrome traces.

use std::fs;

use clscope_tests::{Lab, Run, Terminal, Trace, number, repository};
use serde_json::{Value, json};

/// `cliloader -cdt -ccl` on `tests/programs/mixture.c`.
fn sample() -> String {
    fs::read_to_string(repository().join("traces/intercept-layer.json")).unwrap()
}

fn open(lab: &Lab, text: &str) -> Trace {
    fs::write(lab.path("in.json"), text).unwrap();
    lab.trace("in.json")
}

/// The sample's header, which names two queues, and then these events.
fn with_events(events: &[Value]) -> Trace {
    let sample = sample();
    let mut text = sample[..sample.find(r#"{"ph":"X""#).unwrap()].to_owned();
    let pid = serde_json::from_str::<Value>(&sample).unwrap()[0]["pid"].clone();
    for mut event in events.iter().cloned() {
        (event["ph"], event["pid"]) = ("X".into(), pid.clone());
        text += &format!("{event},\n");
    }
    open(&Lab::new(), &text)
}

#[test]
fn a_closed_file_gives_its_calls_and_commands() {
    let trace = open(&Lab::new(), &sample());
    assert_eq!(trace.report()["complete"], true);
    let events: Vec<Value> = serde_json::from_str(&sample()).unwrap();
    for (name, count) in [("scale", 5), ("bump", 30)] {
        let runs = events.iter().filter(|event| event["name"] == name);
        let total: f64 = runs.map(|event| (event["dur"].as_f64().unwrap() * 1e3).round()).sum();
        let row = trace.kernel(name);
        assert_eq!([&row["count"], &row["timed"]], [count, count]);
        assert_eq!(number(row, "total_ns"), total as u64);
    }
    assert_eq!(trace.call_count("clEnqueueNDRangeKernel"), 35);
    let queues: Vec<_> = trace.table("queues").iter().map(|it| number(it, "commands")).collect();
    assert_eq!(queues, [22, 25]);
    assert_eq!(trace.table("processes")[0]["command"], json!(["mixture"]));
}

#[test]
fn what_the_file_lacks_is_unknown() {
    let trace = open(&Lab::new(), &sample());
    assert!(trace.calls().iter().all(|call| call["result"].is_null()));
    for field in ["bytes", "queued_ns", "submit_ns", "raw_start_ns", "host", "global_size"] {
        assert!(trace.commands().iter().all(|command| command[field].is_null()), "{field}");
    }
    for (table, field) in [("transfers", "bytes"), ("calls", "errors"), ("processes", "host")] {
        assert!(trace.table(table).iter().all(|row| row[field].is_null()), "{table}");
    }
    assert!(!trace.text(&["log"]).contains("CL_SUCCESS"));
}

#[test]
fn a_file_cut_anywhere_gives_what_it_holds() {
    let (lab, sample) = (Lab::new(), sample());
    for end in (300..sample.len() - 60).step_by(997) {
        let trace = open(&lab, &sample[..end]);
        let whole = sample[..end].lines().filter(|line| line.trim_end_matches(',').ends_with("}}"));
        let is_run = |line: &&str| line.contains(r#""bump""#) || line.contains(r#""scale""#);
        assert_eq!(trace.launches().1, whole.filter(is_run).count() as u64, "cut at {end}");
        assert_eq!(trace.report()["complete"], false, "cut at {end}");
    }
}

#[test]
fn a_bad_line_is_counted_and_other_layouts_read_the_same() {
    let (lab, sample) = (Lab::new(), sample());
    let spoilt = open(&lab, &sample.replacen("clFlush", "cl\"Flush", 1));
    assert_eq!((spoilt.launches(), &spoilt.report()["lost_records"]), ((35, 35), &json!(1)));

    let expected = open(&lab, &sample).rows().to_vec();
    let events: Value = serde_json::from_str(&sample).unwrap();
    let windows = format!("\u{feff}{}", sample.replace('\n', "\r\n"));
    for text in [format!("{events:#}"), json!({"traceEvents": events}).to_string(), windows] {
        assert_eq!(open(&lab, &text).rows(), expected);
    }
}

#[test]
fn stages_kernel_tracks_and_verbose_names_are_understood() {
    let event = |tid: Value, name: &str, ts: u32, dur: u32, id: u32| json!({"tid": tid, "name": name, "ts": ts, "dur": dur, "args": {"id": id}});
    let trace = with_events(&[
        event(json!(7.2), "scale GWS[ 8 x 4 ] LWS[ NULL ] (Queued)", 10, 1, 0),
        event(json!(7.2), "scale GWS[ 8 x 4 ] LWS[ NULL ] (Submitted)", 11, 2, 0),
        event(json!(7.2), "scale GWS[ 8 x 4 ] LWS[ NULL ] (Execution)", 13, 4, 0),
        event(json!(1.1), "clEnqueueReadBuffer( 64 bytes )", 20, 1, 1),
        event(json!("bump"), "bump", 30, 1, 2),
    ]);
    let find = |name: &str| *trace.commands().iter().find(|row| row["name"] == name).unwrap();
    let (scale, read, bump) = (find("scale"), find("read"), find("bump"));
    let stamps = ["queued_ns", "submit_ns", "start_ns", "end_ns"].map(|it| number(scale, it));
    assert_eq!(stamps.map(|stamp| stamp - stamps[0]), [0, 1000, 3000, 7000]);
    assert_eq!(json!([scale["queue"], scale["global_size"]]), json!(["queue#2", "8x4"]));
    assert_eq!(json!([read["queue"], read["bytes"]]), json!(["queue#1", 64]));
    assert_eq!(json!([bump["queue_name"], bump["call_start_ns"]]), json!(["unknown queue", null]));
    assert!(trace.calls().is_empty() && trace.table("calls").is_empty());
}

#[test]
fn it_opens_in_the_viewer_and_in_diff() {
    let lab = Lab::new();
    let imported = open(&lab, &sample());
    let own = crate::mixture(&lab, &[], &[]);
    let diff = own.command(&["diff", "--json", "in.json"]).succeed().json();
    let scale = diff["kernels"].as_array().unwrap().iter().find(|row| row["name"] == "scale");
    assert_eq!(scale.unwrap()["a_median_ns"], imported.kernel("scale")["median_ns"]);

    let mut viewer = Terminal::start(&imported.command(&["view"]), 100, 30);
    viewer.wait_for("queue#2");
    viewer.send("2");
    viewer.wait_for("scale");
}

#[test]
fn its_export_gets_another_name() {
    let lab = Lab::new();
    open(&lab, &sample()).text(&["export"]);
    assert_eq!(lab.list("."), ["in.export.json", "in.json"]);
}

#[test]
fn other_json_is_refused() {
    let trace = open(&Lab::new(), r#"{"traceEvents": [{"ph": "X", "name": "other"}]}"#);
    trace.command(&["report"]).run().exited(2).assert_says("not a clscope trace");
}

#[test]
fn its_folder_opens_and_files_that_cannot_be_read_say_why() {
    let lab = Lab::new();
    fs::write(lab.path("clintercept_trace.json"), sample()).unwrap();
    assert_eq!(lab.trace(".").launches(), (35, 35));
    for (export, advice) in [("own.json", "the .clscope file"), ("own.json.gz", "gunzip")] {
        lab.trace(".").text(&["export", "-o", export]);
        lab.trace(export).command(&["report"]).run().exited(2).assert_says(advice);
    }
}
