//! `check`, `sources`, call sites and the causes of idle time, on real programs and drivers.

mod advice;
mod calls;
mod command_line;
mod idle;
mod memory;
mod races;
mod real_programs;
mod sites;
mod sources;

use clscope_tests::{Lab, Recording, Run, Trace, program};
use serde_json::Value;

/// Records `PROGRAM SCENARIO`, where the program is one of `tests/programs/explain`.
fn record(lab: &Lab, flags: &[&str], scenario: &str) -> Recording {
    let (name, scenario) = scenario.split_once(' ').expect("a program and a scenario");
    lab.record(flags, lab.command(program(&format!("explain/{name}"))).arg(scenario))
}

/// `check --json`, whose status must say whether there is an error.
#[track_caller]
fn check(trace: &Trace, flags: &[&str]) -> Value {
    let output = trace.command(&[&["check", "--json"], flags].concat()).run();
    let result = output.json();
    let has_error =
        result["findings"].as_array().unwrap().iter().any(|it| it["severity"] == "error");
    output.exited(has_error.into());
    result
}

#[track_caller]
fn findings(trace: &Trace, rule: &str) -> Vec<Value> {
    let all = check(trace, &[])["findings"].as_array().unwrap().clone();
    all.into_iter().filter(|finding| finding["rule"] == rule).collect()
}

/// The first finding of a rule, which must have this severity and say all of `words`.
#[track_caller]
fn assert_finds(trace: &Trace, rule: &str, severity: &str, words: &[&str]) -> Value {
    let found = findings(trace, rule);
    let first = found.first().unwrap_or_else(|| panic!("no {rule} in {:#}", check(trace, &[])));
    assert_eq!(first["severity"], severity, "{first:#}");
    for word in words {
        assert!(first["message"].as_str().unwrap().contains(word), "no {word:?} in {first:#}");
    }
    first.clone()
}

/// One rule, on the programs of one lab.
struct Rule<'a> {
    name: &'a str,
    lab: Lab,
    flags: &'a [&'a str],
}

impl<'a> Rule<'a> {
    fn new(name: &'a str, lab: Lab) -> Self {
        Self { name, lab, flags: &[] }
    }

    #[track_caller]
    fn finds(&self, scenario: &str, severity: &str, words: &[&str]) -> Value {
        println!("{scenario}");
        assert_finds(
            &record(&self.lab, self.flags, scenario).succeeded(),
            self.name,
            severity,
            words,
        )
    }

    /// The scenarios get no finding of this rule, and no error of any other.
    #[track_caller]
    fn passes(&self, scenarios: &[&str]) {
        for scenario in scenarios {
            let result = check(&record(&self.lab, self.flags, scenario).succeeded(), &[]);
            assert_eq!(result["skipped"], Value::Array(Vec::new()), "{scenario}");
            for finding in result["findings"].as_array().unwrap() {
                assert!(
                    finding["rule"] != self.name && finding["severity"] != "error",
                    "{scenario}: {finding:#}"
                );
            }
        }
    }
}
