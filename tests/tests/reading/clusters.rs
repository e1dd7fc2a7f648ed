//! A job under Open MPI, on this machine alone.

use std::fs;

use clscope_tests::{Build, Lab, Run, Trace, program};

/// Four ranks, of which rank 2 launches far more than the others.
fn job(lab: &Lab) -> Trace {
    let mpirun =
        "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca oob_tcp_if_include lo";
    let rank = format!(
        "clscope record -q -o job/%r.clscope -- {} launch bump",
        program("steps").display()
    );
    lab.shell(&format!("{mpirun} -n 2 {rank} 20 : -n 1 {rank} 20000 : -n 1 {rank} 20")).succeed();
    lab.trace("job")
}

#[test]
fn ranks_open_as_one_timeline_and_the_straggler_is_named() {
    let lab = Lab::new();
    let job = job(&lab);
    assert_eq!(lab.list("job"), ["0.clscope", "1.clscope", "2.clscope", "3.clscope"]);
    job.assert_whole(20_060);
    let ranks: Vec<_> = job.table("processes").iter().map(|row| row["rank"].as_u64()).collect();
    assert_eq!(ranks, [0, 1, 2, 3].map(Some));
    assert_eq!(job.report()["complete"], true);

    // That is rank 2, unless a busy machine held up a kernel of another.
    let own_ns = |rank: &u32| lab.trace(format!("job/{rank}.clscope")).total("kernels", "total_ns");
    let slowest = (0..4).max_by_key(own_ns).unwrap();
    assert_eq!(job.report()["ranks"]["straggler"], slowest);
    assert_eq!(job.kernel("bump")["ranks"]["max_ns"], own_ns(&slowest));
    assert!(job.text(&["report"]).contains(&format!("The straggler is rank {slowest}")));

    let log = job.text(&["log", "--rank", "3", "--kernel", "bump"]);
    assert_eq!(
        log.lines().filter(|line| line.contains(" r3/") && line.contains("queue#4")).count(),
        20
    );

    job.command(&["merge", "-o", "job.clscope"]).succeed();
    assert_eq!(lab.trace("job.clscope").report(), job.report());
}

#[test]
fn a_host_has_the_uncertainty_that_its_kernel_tells() {
    let preload = Build::file("tests/programs/clock_in_step.c").shared().finish();
    let uncertainty = |errors: &str| {
        let lab =
            Lab::new().env("LD_PRELOAD", &preload).env("CLOCK_ERRORS", errors).env("PMI_RANK", "0");
        let trace = lab.record(&[], lab.steps("launch bump 1")).succeeded();
        trace.table("hosts")[0]["uncertainty_ns"].as_u64().map(|ns| ns / 10_000_000)
    };
    assert_eq!(["30000 900000", "0 900000", ""].map(uncertainty), [Some(3), Some(90), None]);
}

#[test]
fn a_missing_or_damaged_rank_is_named_and_does_not_stop_the_rest() {
    let lab = Lab::new();
    let job = job(&lab);
    fs::remove_file(lab.path("job/3.clscope")).unwrap();
    let bytes = fs::read(lab.path("job/2.clscope")).unwrap();
    fs::write(lab.path("job/2.clscope"), &bytes[..bytes.len() / 2]).unwrap();

    assert_eq!(job.report()["complete"], false);
    assert!((41..20_040).contains(&job.launches().0));
    for output in [job.text(&["report"]), job.command(&["log"]).succeed().stderr] {
        assert!(output.contains("rank 3 is missing") && output.contains("rank 2: "), "{output}");
    }
}
