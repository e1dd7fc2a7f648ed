//! The rules about calls that fail, mix contexts, are deprecated or are missing.

use clscope_tests::{Driver, Lab, on_cpu_drivers};

use crate::{Rule, check, findings, record};

#[test]
fn api_error() {
    let rule = Rule::new("api-error", Lab::new());
    let finding = rule.finds(
        "calls read_past_end",
        "warning",
        &["clEnqueueReadBuffer", "CL_INVALID_VALUE", "buffer#2"],
    );
    assert_eq!(finding["count"], 3);
    rule.passes(&["calls probe"]);
}

fn build_failure(driver: Driver) {
    let rule = Rule::new("build-failure", Lab::on(driver));
    rule.finds(
        "calls build_fails",
        "error",
        &["program#3", "-DOTHER=1", "undeclared identifier 'missing_name'"],
    );
    rule.finds("builds background_fails", "error", &["program#3", "identifier 'missing_name'"]);
    rule.passes(&["calls build_warns", "builds background_succeeds"]);
}
on_cpu_drivers!(build_failure);

#[test]
fn command_failed() {
    let rule = Rule::new("command-failed", Lab::new());
    rule.finds("calls gate_fails", "error", &["kernel bump on queue#1", "user event#1"]);
    rule.passes(&["calls gate_opens"]);
}

#[test]
fn mixed_contexts() {
    let rule = Rule::new("mixed-contexts", Lab::new());
    rule.finds("calls foreign_buffer", "error", &["queue#1 of context#1", "buffer#3 of context#2"]);
    rule.finds("calls foreign_argument", "error", &["clSetKernelArg", "kernel#1 of context#1"]);
    rule.finds("calls foreign_event", "error", &["event#1 of context#2"]);
    rule.passes(&["calls two_contexts"]);
}

#[test]
fn mixed_platforms() {
    let rule = Rule::new("mixed-contexts", Lab::fake("platform; device; platform; device"));
    rule.finds("calls foreign_device", "error", &["of platform#1", "of platform#2"]);
}

#[test]
fn never_completed() {
    let rule = Rule::new("never-completed", Lab::new());
    let found = findings(&record(&rule.lab, &[], "calls gate_stays_shut").succeeded(), rule.name);
    let says = |words| {
        found.iter().any(|it| {
            it["severity"] == "warning" && it["message"].as_str().unwrap().contains(words)
        })
    };
    assert!(
        says("user event#1 was never set") && says("never finished: it is behind user event#1"),
        "{found:#?}"
    );
    rule.passes(&["calls gate_opens"]);
}

#[test]
fn leak() {
    let rule = Rule::new("leak", Lab::new());
    let found = findings(&record(&rule.lab, &[], "calls forget_buffers").succeeded(), rule.name);
    let messages: Vec<_> =
        found.iter().map(|it| it["message"].as_str().unwrap().split(':').next().unwrap()).collect();
    assert_eq!(
        messages,
        ["2 buffers of 3.00 MiB were never released", "1 event was never released"]
    );
    rule.finds("calls retain_once_more", "warning", &["buffer#2"]);
    rule.passes(&["calls tidy"]);

    let killed = record(&rule.lab, &[], "calls killed").exited(137);
    assert!(findings(&killed, rule.name).is_empty());
    assert_eq!(check(&killed, &[])["skipped"][0]["rules"][0], "leak");
}

#[test]
fn deprecated_call() {
    let rule = Rule::new("deprecated-call", Lab::new());
    rule.finds(
        "calls old_queue",
        "advice",
        &["clCreateCommandQueue is deprecated since OpenCL 2.0", "WithProperties"],
    );
    rule.passes(&["calls tidy"]);
    Rule::new(rule.name, Lab::fake("CL_PLATFORM_VERSION=OpenCL 1.2 old"))
        .passes(&["calls old_queue"]);
}
