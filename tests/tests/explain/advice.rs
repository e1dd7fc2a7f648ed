//! The rules about time that could be won.

use clscope_tests::{Driver, Lab};

use crate::{Rule, check, record};

/// The faulty scenario gets advice with time at stake, and its look-alikes get none.
#[track_caller]
fn assert_advises(rule: &str, lab: Lab, faulty: &str, words: &[&str], correct: &[&str]) -> u64 {
    let rule = Rule::new(rule, lab);
    let finding = rule.finds(faulty, "advice", words);
    assert!(finding["stake_ns"].as_u64().unwrap() > 0, "{finding:#}");
    rule.passes(correct);
    finding["count"].as_u64().unwrap()
}

#[test]
fn blocking_transfer() {
    let words = ["clEnqueueWriteBuffer", "buffer#2", "CL_FALSE"];
    let count = assert_advises(
        "blocking-transfer",
        Lab::new(),
        "waste blocking_uploads",
        &words,
        &["waste queued_uploads"],
    );
    assert_eq!(count, 40);
}

#[test]
fn needless_sync() {
    let correct =
        ["waste finish_each_download", "waste finish_between_queues", "waste queued_uploads"];
    let count = assert_advises(
        "needless-sync",
        Lab::new(),
        "waste finish_each_launch",
        &["clFinish", "queue#1"],
        &correct,
    );
    assert_eq!(count, 39);
}

#[test]
fn small_transfers() {
    let count = assert_advises(
        "small-transfers",
        Lab::new(),
        "waste upload_in_pieces",
        &["128 B each"],
        &["waste upload_at_once"],
    );
    assert_eq!(count, 512);
}

#[test]
fn repeated_build() {
    let count = assert_advises(
        "repeated-build",
        Lab::new(),
        "waste same_build",
        &["program#3"],
        &["waste different_builds"],
    );
    assert_eq!(count, 2);
}

#[test]
fn il_with_other_specialization_constants_is_another_build() {
    let (lab, correct) = (Lab::on(Driver::Intel), ["builds other_constant"]);
    assert_advises("repeated-build", lab, "builds same_constant", &["program#4"], &correct);
}

#[test]
fn repeated_allocation() {
    let (faulty, correct) = ("waste allocate_each_round", "waste allocate_all_at_once");
    assert_eq!(
        assert_advises("repeated-allocation", Lab::new(), faulty, &["clCreateBuffer"], &[correct]),
        39
    );
}

#[test]
fn work_size_with_too_few_groups() {
    let lab = Lab::new().env("POCL_MAX_PTHREAD_COUNT", "4");
    assert_advises(
        "work-size",
        lab,
        "waste one_group",
        &["kernel spin", "1 work-group"],
        &["waste many_groups"],
    );
}

#[test]
fn work_size_with_empty_lanes() {
    let lab = Lab::new().env("POCL_MAX_PTHREAD_COUNT", "4");
    let words = ["work-groups of 1 work-item", "leave lanes", "a multiple of"];
    assert_advises("work-size", lab, "waste single_items", &words, &["waste many_groups"]);
}

/// On compute capability 9.0, this much local memory allows 4 work-groups, and there are 64 warps.
#[test]
fn work_size_with_low_occupancy() {
    let lab = Lab::fake(
        "command_ns=1000000; CL_DEVICE_EXTENSIONS=cl_nv_device_attribute_query; \
         0x4000=u32:9; 0x4001=u32:0; CL_KERNEL_LOCAL_MEM_SIZE=46080",
    );
    let words = ["at most 12% occupancy", "The limit is local memory"];
    assert_advises("work-size", lab, "waste many_groups", &words, &["waste large_groups"]);
}

#[test]
fn idle_device() {
    let words = ["device#1", "outside OpenCL"];
    assert_advises(
        "idle-device",
        Lab::new(),
        "waste sleep_between_launches",
        &words,
        &["waste sleep_while_it_runs"],
    );
}

#[test]
fn memory_placement() {
    let rule = "memory-placement";
    assert_advises(
        rule,
        Lab::new(),
        "waste copy_results",
        &["shares the host's memory", "map it"],
        &["waste map_results"],
    );

    let card = || Lab::fake("0x1035=u32:0");
    assert_advises(rule, card(), "waste copy_results", &["not pinned"], &[]);
    assert_advises(
        rule,
        card(),
        "waste kernels_on_host_memory",
        &["memory of its own"],
        &["waste kernels_on_device_memory"],
    );
}

#[test]
fn advice_comes_last_and_by_the_time_at_stake() {
    let result = check(&record(&Lab::new(), &[], "waste copy_results").succeeded(), &[]);
    let all = result["findings"].as_array().unwrap();
    let ranks: Vec<_> =
        all.iter().map(|it| (it["severity"] != "advice", it["stake_ns"].as_u64())).collect();
    assert!(
        ranks[0].0 && !ranks[ranks.len() - 1].0 && ranks.is_sorted_by(|a, b| a >= b),
        "{result:#}"
    );
}
