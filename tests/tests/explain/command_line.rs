//! The options and the status of `check`.

use std::collections::BTreeSet;
use std::fs;

use clscope_tests::{Lab, Run, repository};

use crate::{check, record};

#[test]
fn every_rule_has_a_docs_entry_and_can_be_switched_off() {
    let lab = Lab::new();
    let trace = record(&lab, &[], "races upload_and_kernel").succeeded();
    let refusal = trace.command(&["check", "--disable", "no-such-rule"]).run().exited(2).stderr;
    let rules = refusal.split_once("possible values: ").unwrap().1.split_once(']').unwrap().0;
    let rules: Vec<_> = rules.split(',').map(str::trim).collect();
    let docs = fs::read_to_string(repository().join("docs/findings.md")).unwrap();
    let entries: BTreeSet<_> = docs.lines().filter_map(|line| line.strip_prefix("### ")).collect();
    assert_eq!(entries, rules.iter().copied().collect());

    let names = |flags: &[&str]| -> Vec<String> {
        let result = check(&trace, flags);
        result["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["rule"].as_str().unwrap().into())
            .collect()
    };
    assert_eq!(names(&["--only", "queue-race"]), ["queue-race"]);
    assert!(!names(&["--disable", "queue-race"]).contains(&"queue-race".into()));
    assert!(names(&["--disable", &rules.join(",")]).is_empty());
    assert!(names(&["--only", "queue-race", "--kernel", "bump"]).is_empty());
}

#[test]
fn an_error_sets_the_status_even_if_nobody_reads() {
    let lab = Lab::new();
    let trace = record(&lab, &[], "races upload_and_kernel").succeeded();
    let output = trace.command(&["check"]).run().exited(1);
    assert!(output.stdout.starts_with("error: queue-race\n"), "{}", output.stdout);
    lab.shell(&format!("set -o pipefail; clscope check {:?} | true", trace.path)).run().exited(1);
}
