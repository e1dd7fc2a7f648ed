//! The program sees the same with clscope as without.

use clscope_tests::{Driver, Lab, Run, on_cpu_drivers, program};

on_cpu_drivers!(queues, destructors, references, pointers, process, clones_keep_their_names);

fn looks_the_same(driver: Driver, aspect: &str) {
    let lab = Lab::on(driver);
    let observer = || {
        let mut command = lab.command(program("observer"));
        command.arg(aspect);
        command
    };
    // A first run that compiles kernels can differ from later ones.
    observer().succeed();
    let untraced = observer().succeed().stdout;
    assert!(!untraced.is_empty());
    let recording = lab.record(&[], observer());
    let traced = recording.output.stdout.clone();
    let (count, timed) = recording.succeeded().launches();
    for (number, (traced, untraced)) in traced.lines().zip(untraced.lines()).enumerate() {
        assert_eq!(traced, untraced, "line {}", number + 1);
    }
    assert_eq!(traced, untraced);
    assert!(count > 0 && timed == count, "{timed} of {count} launches are timed");
}

fn queues(driver: Driver) {
    looks_the_same(driver, "queues");
}

fn destructors(driver: Driver) {
    looks_the_same(driver, "destructors");
}

fn references(driver: Driver) {
    looks_the_same(driver, "references");
}

fn pointers(driver: Driver) {
    looks_the_same(driver, "pointers");
}

fn process(driver: Driver) {
    looks_the_same(driver, "process");
}

fn clones_keep_their_names(driver: Driver) {
    let lab = Lab::on(driver);
    let trace = lab.record(&[], lab.command(program("clones"))).succeeded();
    trace.assert_whole(8);
    assert_eq!(trace.kernel("red")["count"], 3);
    assert_eq!(trace.kernel("green")["count"], 5);
}

/// After a clFlush this driver's clFinish returns at once, so a flush of ours would show.
#[test]
fn finish_still_waits_on_rusticl() {
    let lab = Lab::on(Driver::Rusticl);
    lab.command(program("finish_waits")).succeed();
    let trace = lab.record(&[], lab.command(program("finish_waits"))).succeeded();
    assert_eq!(trace.launches().0, 301);
}
