use clscope_analysis::Selection;
use clscope_analysis::synthetic::{Outcome, Script, Work, load};
use clscope_format::api::id;

use super::{Diff, Side};

const MS: u64 = 1_000_000;

fn side(device: &str, write_ns: u64, kernels: &[(&str, u64)]) -> Side {
    rounds(10, device, write_ns, kernels)
}

/// Rounds of a write and of these kernels, each with its time.
fn rounds(count: u64, device: &str, write_ns: u64, kernels: &[(&str, u64)]) -> Side {
    let mut app = Script::new(1);
    let device = app.device(device);
    let queue = app.queue(device);
    let kernels: Vec<_> = kernels.iter().map(|(name, ns)| (app.kernel(name), *ns)).collect();
    for round in 0..count {
        app.enqueue(queue, Work::transfer(id::clEnqueueWriteBuffer, 4096, write_ns));
        for &(kernel, ns) in &kernels {
            app.launch(queue, kernel, ns + round % 10 * ns / 100);
        }
    }
    app.finish(queue);
    let (trace, _file) = load([app]);
    Side::new("run.clscope".into(), &trace, &Selection::all(&trace))
}

#[test]
fn a_faster_kernel_loses_to_its_transfers() {
    let cpu = side("Some CPU", MS / 10, &[("scale", 4 * MS), ("steady", MS), ("old", MS / 2)]);
    let gpu =
        side("Some GPU", 9 * MS, &[("scale", MS / 4), ("steady", MS + 9000), ("new\x1b", MS / 50)]);
    insta::assert_snapshot!(Diff::new(cpu, gpu, None));
}

#[test]
fn more_rounds_of_the_same_launches_are_compared_for_equal_work() {
    let (a, b) =
        (side("CPU", MS, &[("scale", 100 * MS)]), rounds(1000, "GPU", MS, &[("scale", MS)]));
    let verdict = Diff::new(a, b, None).verdict;
    assert!(verdict[0].starts_with("B ran the same launches 100x as often"), "{verdict:?}");
    assert!(
        verdict[2].ends_with("100x faster.") && verdict[3].ends_with("within the noise."),
        "{verdict:?}"
    );
}

#[test]
fn equal_runs_do_not_differ() {
    let [a, b] = [MS, MS + 9000].map(|ns| side("GPU", MS, &[("scale", ns)]));
    let diff = Diff::new(a, b, Some(0.0));
    assert!(diff.verdict[0].starts_with("No clear difference"), "{diff}");
    assert!(!diff.fails());
}

#[test]
fn only_kernels_on_both_sides_are_held_to_the_limit() {
    let (a, b) =
        (side("GPU", MS, &[("scale", MS)]), side("GPU", 5 * MS, &[("scale", MS), ("new", MS)]));
    let diff = Diff::new(a, b, Some(10.0));
    assert!(diff.verdict[0].starts_with("B is slower"), "{diff}");
    assert_eq!(diff.gate(), ["1 kernel compared, none clearly over the limit of 10%"]);
}

#[test]
fn commands_without_times_are_owned_up_to() {
    let mut app = Script::new(1);
    let (device, kernel) = (app.device("GPU"), app.kernel("scale"));
    let queue = app.queue(device);
    for outcome in [Outcome::Timed, Outcome::Untimed].repeat(5) {
        app.enqueue(queue, Work { outcome, ..Work::launch(kernel, MS) });
    }
    app.finish(queue);
    let (trace, _file) = load([app]);
    let b = Side::new("b".into(), &trace, &Selection::all(&trace));
    let verdict = Diff::new(side("GPU", MS, &[("scale", MS)]), b, None).verdict.join("\n");
    assert!(verdict.contains("B has 5 commands without times") && !verdict.contains("A has"));
}
