//! The programs of a trace, in `sources` and in the viewer.

use std::fs;

use clscope_tests::{Driver, Lab, Run, Terminal};

use crate::record;

#[test]
fn sources_are_written_with_options_and_logs() {
    let lab = Lab::new();
    let listing =
        record(&lab, &[], "calls build_fails").succeeded().text(&["sources", "-o", "new/folder"]);
    assert!(listing.contains("CL_BUILD_PROGRAM_FAILURE, with -DOTHER=1"), "{listing}");
    let read = |name: &str| fs::read_to_string(lab.path("new/folder").join(name)).unwrap();
    assert_eq!(read("program-1-bump.cl"), "kernel void bump(global int *n) { atomic_inc(n); }\n");
    assert_eq!(read("program-3.options").trim(), "-DOTHER=1");
    assert!(read("program-3.log").contains("missing_name"));
}

#[test]
fn sources_do_not_follow_links_or_show_what_is_private() {
    let lab = Lab::new();
    fs::create_dir(lab.path("sources")).unwrap();
    fs::write(lab.path("precious"), "kept").unwrap();
    std::os::unix::fs::symlink("../precious", lab.path("sources/program-1-bump.cl")).unwrap();
    record(&lab, &[], "calls tidy").succeeded().text(&["sources"]);
    assert_eq!(fs::read_to_string(lab.path("precious")).unwrap(), "kept");

    let private = record(&lab, &["--private"], "calls tidy").succeeded();
    assert!(private.text(&["sources", "-o", "private"]).contains("no source"));
    assert!(!lab.list("private").iter().any(|name| name.ends_with(".cl")));
    private.command(&["sources", "-o", "precious"]).run().exited(2).assert_says("cannot create");
}

/// Intel's runtime returns success from such a build.
#[test]
fn a_build_that_fails_in_its_callback_is_listed_as_failed() {
    let trace = record(&Lab::on(Driver::Intel), &[], "builds background_fails").succeeded();
    let listing = trace.text(&["sources"]);
    assert!(listing.contains("s, failed, with -DOTHER=1"), "{listing}");
}

#[test]
fn il_is_written_as_it_was_given_and_a_sycl_name_is_demangled() {
    let demangled =
        "main::{lambda(sycl::_V1::handler&)#1}::operator()(sycl::_V1::handler&) const::scale";
    for lab in [Driver::Pocl7, Driver::Intel].map(Lab::on) {
        let recording = record(&lab, &[], "builds from_il");
        recording.output.assert_says(&format!("Look first at kernel {demangled}"));
        let trace = recording.succeeded();
        assert_eq!(trace.kernel("_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_E5scale")["count"], 1);

        let listing = trace.text(&["sources", "--kernel", "*scale"]);
        assert!(listing.contains(&format!("kernels: {demangled}\n")), "{listing}");
        let name = listing.split_whitespace().find(|word| word.ends_with(".spv")).expect(&listing);
        let read = |name: &str| fs::read(lab.path(name)).unwrap();
        assert_eq!(read(&format!("sources/{name}")), read("module.spv"));
    }
}

#[test]
fn the_viewer_shows_the_source_of_a_linked_kernel() {
    let trace = record(&Lab::new(), &[], "builds linked").succeeded();
    let mut viewer = Terminal::start(&trace.command(&["view"]), 100, 30);
    viewer.wait_for("queue#");
    viewer.send("2");
    viewer.wait_for("median");
    viewer.send("v");
    viewer.wait_for("tally in program#3");
    viewer.wait_for("2  kernel void tally(global int *n)");
}
