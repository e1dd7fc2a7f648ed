//! Checks a stress case against its header, which `tests/cases/case.h` describes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::compile::{Build, header};
use crate::drivers::Driver;
use crate::lab::Lab;
use crate::paths::repository;
use crate::process::Run;
use crate::trace::{Trace, number};

/// The status with which a case says that the driver lacks a feature.
const UNSUPPORTED: i32 = 77;

/// How a case went, short of failing, which is a panic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    /// The driver lacks a feature, with or without clscope.
    Unsupported,
}

/// One of the programs in `tests/cases`.
pub struct Case {
    pub name: String,
    path: PathBuf,
    source: String,
}

impl Case {
    pub fn named(name: &str) -> Self {
        let path = repository().join(format!("tests/cases/{name}.c"));
        let source =
            fs::read_to_string(&path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
        Self { name: name.to_owned(), path, source }
    }

    /// Every case, by name.
    pub fn all() -> Vec<Self> {
        let files = fs::read_dir(repository().join("tests/cases")).expect("tests/cases exists");
        let names: BTreeSet<_> = files
            .flatten()
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".c")?.to_owned()))
            .collect();
        names.iter().map(|name| Self::named(name)).collect()
    }

    pub fn build(&self) -> PathBuf {
        Build::case(&self.path).finish()
    }

    /// Whether the header says that the case needs a feature, such as `usm`.
    pub fn needs(&self, feature: &str) -> bool {
        header(&self.source, "needs").any(|needed| needed == feature)
    }

    /// Whether the header says that the case fails on this driver even without a tracer.
    pub fn is_skipped_on(&self, driver: Driver) -> bool {
        header(&self.source, "skip-on").any(|line| line.split(' ').next() == Some(&driver.name()))
    }

    /// A lab with the driver, and with a second one where the case needs two.
    pub fn lab(&self, driver: Driver) -> Lab {
        let second = if driver == Driver::Intel { Driver::Pocl7 } else { Driver::Intel };
        let count = if self.needs("two-platforms") { 2 } else { 1 };
        Lab::with_drivers(&[driver, second][..count])
    }

    /// The exit status that the header expects.
    pub fn status(&self) -> i32 {
        self.expected("expect-exit").expect("every case states its status") as i32
    }

    /// Why a recording of the case would say nothing about clscope in this lab, if that is so.
    pub fn trouble_untraced(&self, lab: &Lab, binary: &Path) -> Option<&'static str> {
        match lab.command(binary).start().try_wait() {
            None => Some("it hangs without clscope"),
            Some(output) if [self.status(), UNSUPPORTED].contains(&output.status) => None,
            Some(_) => Some("it fails without clscope"),
        }
    }

    /// Records the case's binary with these flags, and panics unless all is as the header says.
    pub fn check(&self, lab: &Lab, binary: &Path, flags: &[&str]) -> Outcome {
        let recording = lab.record(flags, lab.command(binary));
        if recording.output.status == UNSUPPORTED {
            lab.command(binary).run().exited(UNSUPPORTED);
            return Outcome::Unsupported;
        }
        let trace = recording.exited(self.status());
        self.check_trace(&trace);
        assert_eq!(trace.report()["partial"], flags.contains(&"--no-calls"), "partial");
        Outcome::Passed
    }

    /// Panics unless a trace of the case holds what the header says.
    fn check_trace(&self, trace: &Trace) {
        let (count, timed) = trace.launches();
        assert_eq!(Some(count), self.expected("expect-kernels"), "kernel launches");
        let least = self.expected("expect-timed").unwrap_or(0);
        assert!(
            (least..=count).contains(&timed),
            "{timed} launches are timed, not {least} or more"
        );
        for line in header(&self.source, "expect-name") {
            let (name, times) = line.split_once(' ').expect("a name and a count");
            assert_eq!(trace.kernel(name)["count"].to_string(), times, "launches of {name}");
        }
        let processes = self.expected("expect-processes").unwrap_or(1);
        assert_eq!(launching_processes(trace) as u64, processes, "processes that launch kernels");

        let report = trace.report();
        assert_eq!(report["lost_records"], 0, "lost records");
        if self.status() > 128 {
            assert_eq!(report["complete"], false, "complete, although a signal ended the process");
        }
    }

    fn expected(&self, key: &str) -> Option<u64> {
        header(&self.source, key).next().map(|text| text.parse().expect("a number"))
    }
}

fn launching_processes(trace: &Trace) -> usize {
    if trace.table("processes").len() == 1 {
        return 1;
    }
    let kernels = trace.commands().into_iter().filter(|command| command["kind"] == "kernel");
    kernels.map(|command| number(command, "pid")).collect::<BTreeSet<_>>().len()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::{case, set_patience};

    #[test]
    fn a_case_that_hangs_or_fails_by_itself_is_told_from_one_that_works() {
        let (lab, plain) = (Lab::new(), Case::named("plain"));
        let trouble = |binary: &Path| plain.trouble_untraced(&lab, binary);
        assert_eq!(trouble(&case("plain")), None);
        assert_eq!(trouble(Path::new("false")), Some("it fails without clscope"));
        fs::write(lab.path("hang.c"), "#include <unistd.h>\nint main(void) { pause(); }").unwrap();
        let hanging = Build::file(lab.path("hang.c")).finish();
        set_patience(Duration::from_millis(100));
        assert_eq!(trouble(&hanging), Some("it hangs without clscope"));
    }
}
