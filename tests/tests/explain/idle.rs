//! The causes of idle time, the split of blocking calls and the critical path, in `report`.

use clscope_tests::{Driver, Lab, Run, Trace, number, on_cpu_drivers, program, repository};
use serde_json::Value;

use crate::record;

/// How long the scenarios sleep, less a margin for the fit of the device's clock.
const PAUSE_NS: u64 = 90_000_000;

/// The explanation in `report --json`, whose parts must add up.
fn explanation(trace: &Trace, flags: &[&str]) -> Value {
    let report = trace.command(&[&["report", "--json"], flags].concat()).succeed().json();
    let device = &report["explanation"]["devices"][0];
    let causes: u64 =
        device["causes"].as_object().unwrap().values().filter_map(Value::as_u64).sum();
    assert_eq!(number(device, "busy_ns") + causes, number(device, "total_ns"), "{device:#}");
    report["explanation"].clone()
}

fn cause(explanation: &Value, name: &str) -> u64 {
    explanation["devices"][0]["causes"][name].as_u64().unwrap_or(0)
}

fn gaps_get_their_causes(driver: Driver) {
    let lab = Lab::on(driver);
    let recording = record(&lab, &[], "idle host_sleeps");
    ["was busy", "The rest: the host was", "Look first at kernel bump"]
        .iter()
        .for_each(|words| recording.output.assert_says(words));
    let slept = explanation(&recording.succeeded(), &[]);
    assert!(cause(&slept, "outside") >= PAUSE_NS && cause(&slept, "building") > 0, "{slept:#}");
    assert!(slept["critical_path"]["causes"]["outside"].as_u64() >= Some(PAUSE_NS), "{slept:#}");

    let gated = explanation(&record(&lab, &[], "idle user_event").succeeded(), &[]);
    assert!(cause(&gated, "user_event") >= PAUSE_NS, "{gated:#}");

    let late = explanation(&record(&lab, &[], "idle callback_enqueues").succeeded(), &[]);
    assert!(cause(&late, "callback") >= PAUSE_NS, "{late:#}");

    let deep = explanation(&record(&lab, &[], "idle deep_batches").succeeded(), &[]);
    assert!(cause(&deep, "tracer") > 0, "{deep:#}");

    for (scenario, expected) in
        [("idle other_queue", "other_queue"), ("idle host_waits_elsewhere", "blocked")]
    {
        let trace = record(&lab, &[], scenario).succeeded();
        let (first_queue, spin) =
            (explanation(&trace, &["--queue", "1"]), number(trace.kernel("spin"), "total_ns"));
        assert!(cause(&first_queue, expected) >= spin / 2, "{scenario}: {first_queue:#}");
        assert_eq!(first_queue["critical_path"]["commands"][0]["name"], "spin");
    }
}
on_cpu_drivers!(gaps_get_their_causes);

#[test]
fn another_tools_trace_gets_no_cause_that_it_cannot_know() {
    let imported = Lab::new().trace(repository().join("traces/intercept-layer.json"));
    let found = explanation(&imported, &[]);
    let mut causes: Vec<_> = found["devices"][0]["causes"].as_object().unwrap().keys().collect();
    causes.sort();
    assert_eq!(causes, ["done", "host", "unknown"]);
    assert_eq!(found["critical_path"], Value::Null);
}

/// Oclgrind runs nothing before a flush. The CPU drivers need none.
#[test]
fn a_missing_flush_is_named_only_where_it_matters() {
    let unflushed = |driver| {
        let lab = Lab::on(driver);
        let trace = lab.record(&[], lab.command(program("explain/unflushed"))).succeeded();
        cause(&explanation(&trace, &[]), "unflushed")
    };
    assert!(unflushed(Driver::Oclgrind) >= PAUSE_NS);
    assert_eq!(unflushed(Driver::Pocl3), 0);
}

fn a_blocking_write_waits_for_the_kernel_before_it(driver: Driver) {
    let trace = record(&Lab::on(driver), &[], "idle write_behind_kernel").succeeded();
    let write = &explanation(&trace, &[])["blocking"][0];
    assert_eq!(write["name"], "clEnqueueWriteBuffer");
    assert!(
        number(write, "waiting_ns") >= number(trace.kernel("spin"), "total_ns") / 2,
        "{write:#}"
    );
}
on_cpu_drivers!(a_blocking_write_waits_for_the_kernel_before_it);

#[test]
fn what_was_not_timed_or_recorded_is_not_idle() {
    let cases: [(Driver, &[&str], _); 4] = [
        (Driver::Pocl3, &["--sample", "20"], "untimed"),
        (Driver::Pocl3, &["--no-times"], "untimed"),
        (Driver::Rusticl, &[], "untimed"),
        (Driver::Pocl3, &["--kernels", "bump"], "unrecorded"),
    ];
    for (driver, flags, expected) in cases {
        let found =
            explanation(&record(&Lab::on(driver), flags, "idle many_launches").succeeded(), &[]);
        assert!(
            cause(&found, expected) > number(&found["devices"][0], "busy_ns"),
            "{flags:?}: {found:#}"
        );
    }
}
