//! `record --stacks`: the names of call sites, packed into the trace.

use std::fs;
use std::path::Path;

use clscope_tests::{Build, Lab, Run, repository};

use crate::{assert_finds, record};

const SOURCE: &str = "tests/programs/explain/sites.cpp";

/// The site of the failed call in `sites.cpp`, read after `change` and with the program gone.
fn site(change: impl FnOnce(&Lab, &Path)) -> String {
    let lab = Lab::new().env("CLSCOPE_DEBUG_DIR", "debug");
    let flags = ["-O2", "-fomit-frame-pointer", "-Wl,--build-id=0x0123456789abcdef"];
    let built = Build::file(SOURCE).flags(flags).finish();
    let program = lab.path("sites");
    lab.command("cp").arg(built).arg(&program).succeed();
    change(&lab, &program);
    let trace = lab.record(&["--stacks"], lab.command(&program)).succeeded();
    fs::remove_file(program).unwrap();
    let site =
        assert_finds(&trace, "api-error", "warning", &[])["site"].as_str().unwrap().to_owned();
    assert!(trace.text(&["log"]).contains(&site));
    site
}

#[track_caller]
fn assert_is_the_inlined_call(site: &str) {
    let source = fs::read_to_string(repository().join(SOURCE)).unwrap();
    let line = source.lines().position(|line| line.contains("past the end")).unwrap() + 1;
    assert!(
        site.starts_with("pipeline::download(") && site.ends_with(&format!("sites.cpp:{line}")),
        "{site}"
    );
}

#[test]
fn an_inlined_function_is_named_past_the_bindings() {
    assert_is_the_inlined_call(&site(|_, _| {}));
}

#[test]
fn a_separate_debug_file_is_found() {
    assert_is_the_inlined_call(&site(|lab, _| {
        let split = "objcopy --only-keep-debug sites sites.debug && objcopy --strip-all --add-gnu-debuglink=sites.debug sites";
        lab.shell(split).succeed();
    }));
}

/// Distributions install theirs like this.
#[test]
fn a_compressed_debug_file_is_found_by_build_id() {
    assert_is_the_inlined_call(&site(|lab, _| {
        let split = "mkdir -p debug/.build-id/01 && \
            objcopy --only-keep-debug --compress-debug-sections sites debug/.build-id/01/23456789abcdef.debug && \
            strip sites";
        lab.shell(split).succeed();
    }));
}

#[test]
fn the_symbol_table_serves_without_debug_information() {
    let site =
        site(|lab, program| drop(lab.command("strip").arg("--strip-debug").arg(program).succeed()));
    assert_eq!(site, "pipeline::stage(int) in sites");
}

#[test]
fn a_stripped_program_gets_an_offset() {
    let site = site(|lab, program| drop(lab.command("strip").arg(program).succeed()));
    assert!(site.starts_with("sites+0x"), "{site}");
}

#[test]
fn a_race_names_both_of_its_sites() {
    let trace = record(&Lab::new(), &["--stacks"], "races upload_and_kernel").succeeded();
    assert_finds(
        &trace,
        "queue-race",
        "error",
        &["from upload at scenario.h:", "from launch at case.h:"],
    );
}
