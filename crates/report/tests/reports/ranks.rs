use clscope_analysis::synthetic::{Arg, Script, Work};
use serde_json::json;

use crate::{MS, assert_fields, assert_has, report};

/// Each rank runs `solve` for its time, and `halo` for 1 ms.
fn job(times: &[u64]) -> impl Iterator<Item = Script> {
    (0..).zip(times).map(|(rank, ns)| {
        let mut app = Script::with_id(rank.into(), 100);
        app.rank(rank, times.len() as u32, &format!("node{rank}"));
        let (device, solve, halo) =
            (app.device("Some GPU"), app.kernel("solve"), app.kernel("halo"));
        let queue = app.queue(device);
        let args = [("work_dim", Arg::Int(1)), ("global", Arg::Ints(&[ns / MS]))];
        app.enqueue(queue, Work { args: &args, ..Work::launch(solve, *ns) });
        app.launch(queue, halo, MS);
        app.finish(queue);
        app
    })
}

#[test]
fn the_straggler_is_named() {
    let (text, json) = report(job(&[9 * MS, 8 * MS, 19 * MS, 10 * MS]));
    assert_has(
        &text,
        "The straggler is rank 2 on node2: 20.0 ms of kernel time, 2.00× the median of 4",
    );
    assert_has(&text, "solve 4 8.00 ms 9.00 ms 19.0 ms 2.11 rank 2");
    assert_eq!(json["ranks"]["straggler"], 2);
    assert_fields(
        &json["kernels"][0],
        json!({"count": 4, "total_ns": 46 * MS, "median_ns": 9_500_000}),
    );
    assert_fields(&json["queues"][3], json!({"id": "queue#4", "rank": 3}));
    assert_fields(&json["resources"][0], json!({"name": "solve", "global": [19]}));
    assert_eq!(json["hosts"].as_array().unwrap().len(), 4);
}

#[test]
fn an_even_job_has_no_straggler() {
    let (text, json) = report(job(&[9 * MS, 9 * MS, 9 * MS + 100_000]));
    assert_has(&text, "None of 3 ranks straggles");
    assert!(json["ranks"]["straggler"].is_null());
}

#[test]
fn a_missing_rank_is_named() {
    let (text, json) = report(job(&[MS; 4]).enumerate().filter(|it| it.0 != 1).map(|it| it.1));
    assert_has(&text, "rank 1 is missing");
    assert_fields(&json, json!({"complete": false, "problems": ["rank 1 is missing"]}));
}
