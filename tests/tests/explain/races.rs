//! `queue-race`.

use clscope_tests::{Driver, Lab, on_cpu_drivers};

use crate::{Rule, check, findings, record};

fn certain_writes_are_errors(driver: Driver) {
    let rule = Rule::new("queue-race", Lab::on(driver));
    rule.finds(
        "races upload_and_kernel",
        "error",
        &["kernel load", "clEnqueueWriteBuffer", "buffer#2", "queue#1", "queue#2"],
    );
    rule.finds("races write_only_buffer", "error", &["kernel store", "writes buffer#3"]);
    rule.finds("races out_of_order_marker", "error", &["barrier"]);
    rule.finds("races buffer_on_svm", "error", &["svm#1", "buffer#3"]);
    rule.passes(&[
        "races two_readers",
        "races read_only_buffer",
        "races out_of_order_barrier",
        "races fine_grained_svm",
    ]);
}
on_cpu_drivers!(certain_writes_are_errors);

#[test]
fn inferred_writes_and_overlaps_are_warnings() {
    let rule = Rule::new("queue-race", Lab::new());
    rule.finds("races inferred_write", "warning", &["may write", "const"]);
    rule.finds("races split_by_argument", "warning", &["may use the same part"]);
    rule.finds("races split_by_kernel", "warning", &["may use the same part"]);
}

#[test]
fn only_parts_that_overlap_race() {
    let rule = Rule::new("queue-race", Lab::new());
    for scenario in [
        "overlapping_uploads",
        "sub_buffer_and_parent",
        "overlapping_rectangles",
        "overlapping_tiles",
    ] {
        rule.finds(&format!("races {scenario}"), "error", &["nothing orders them"]);
    }
    rule.passes(&[
        "races disjoint_uploads",
        "races disjoint_sub_buffers",
        "races interleaved_rectangles",
        "races disjoint_tiles",
        "races split_by_global_offset",
    ]);
}

fn events_and_the_host_order_commands(driver: Driver) {
    let rule = Rule::new("queue-race", Lab::on(driver));
    rule.finds("races host_sleeps", "error", &[]);
    rule.finds("races gate_opens_early", "error", &[]);
    rule.passes(&[
        "races chain_of_events",
        "races host_waits",
        "races host_polls",
        "races host_blocks_on_another_buffer",
        "races another_thread_waits",
        "races gate_opens_late",
        "races callback_opens_gate",
    ]);
}
on_cpu_drivers!(events_and_the_host_order_commands);

#[test]
fn the_order_does_not_depend_on_device_times() {
    let rule = Rule { flags: &["--sample", "100"], ..Rule::new("queue-race", Lab::new()) };
    rule.finds("races upload_and_kernel", "error", &[]);
    rule.passes(&["races host_polls", "races callback_opens_gate"]);
}

#[test]
fn a_partial_trace_is_not_judged_and_says_so() {
    let trace = record(&Lab::new(), &["--no-calls"], "races host_waits").succeeded();
    assert!(findings(&trace, "queue-race").is_empty() && findings(&trace, "leak").is_empty());
    assert!(
        check(&trace, &[])["skipped"][0]["rules"]
            .as_array()
            .unwrap()
            .contains(&"queue-race".into())
    );
    assert!(
        trace.text(&["check"]).contains("Not checked, because only a part of the run was recorded")
    );
}
