//! `clscope merge`.

use std::fs;

use clscope_tests::{Lab, Run, case};

/// A lab whose folder `job` holds two recordings of 100 launches each.
fn lab() -> Lab {
    let lab = Lab::new();
    for name in ["job/a.clscope", "job/b.clscope"] {
        lab.recorder(&["-o", name], lab.command(case("plain"))).succeed();
    }
    lab
}

#[test]
fn the_merged_file_reads_as_its_inputs_do_and_duplicates_count_once() {
    let lab = lab();
    lab.shell("cp job/a.clscope copy.clscope; echo earlier > all.clscope").succeed();
    let output = lab.clscope(&["merge", "-o", "all.clscope", "job", "copy.clscope"]).succeed();
    assert_eq!(output.stderr, "");
    let merged = lab.trace("all.clscope");
    assert_eq!((merged.launches(), &merged.report()["complete"]), ((200, 200), &true.into()));
    assert_eq!(merged.rows(), lab.trace("job").rows());
    assert_eq!(fs::read_to_string(lab.path("all.clscope.old")).unwrap(), "earlier\n");
}

#[test]
fn damage_is_named_and_stays_marked() {
    let cut = "truncate -s -70 job/b.clscope";
    let spoilt = "printf spoilt | dd of=job/b.clscope bs=1 seek=120 conv=notrunc";
    for damage in [cut, spoilt, "echo foreign > job/b.clscope"] {
        let lab = lab();
        lab.shell(damage).succeed();
        lab.clscope(&["merge", "-o", "all.clscope", "job"]).succeed().assert_says("b.clscope");
        lab.clscope(&["merge", "-o", "again.clscope", "all.clscope"]).succeed();
        let merged = lab.trace("again.clscope");
        assert_eq!(merged.report()["complete"], false, "{damage}");
        assert_eq!(merged.launches(), lab.trace("job").launches(), "{damage}");
    }
}

#[test]
fn damage_stays_with_the_rank_that_has_it() {
    let lab = Lab::new();
    for rank in ["0", "1", "2"] {
        let mut recorder = lab.recorder(&["-o", "job/%r.clscope"], lab.command(case("plain")));
        recorder.env("OMPI_COMM_WORLD_RANK", rank).succeed();
    }
    lab.shell("truncate -s -70 job/1.clscope; echo foreign > job/other.clscope").succeed();
    lab.clscope(&["merge", "-o", "all.clscope", "job"]).succeed();
    lab.clscope(&["merge", "-o", "again.clscope", "all.clscope"]).succeed();
    for merged in ["all.clscope", "again.clscope"].map(|name| lab.trace(name)) {
        // A damaged process is only known to have been busy "at least" so long.
        assert_eq!(merged.report()["headline"], lab.trace("job").report()["headline"]);
        assert_eq!(merged.report()["explanation"], lab.trace("job").report()["explanation"]);
        let notices = merged.report()["notices"].to_string();
        let named = ["1.clscope", "other.clscope", "rank 1", "rank 0", "rank 2"];
        assert_eq!(named.map(|it| notices.contains(it)), [true, true, true, false, false]);
    }
}

#[test]
fn an_unknown_host_is_refused() {
    let lab = lab();
    let mut merge = lab.clscope(&["merge", "--host-offset", "elsewhere=1s", "-o", "all", "job"]);
    merge.run().exited(2).assert_says("no host named \"elsewhere\"");
    assert_eq!(lab.list("."), ["job"]);
}
