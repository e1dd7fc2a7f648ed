//! A program that did not build, with its log.

use clscope_analysis::Facts;
use clscope_analysis::text::{error, safe};
use clscope_format::key;
use rustc_hash::FxHashMap;

use super::*;

pub const RULE: Rule = Rule {
    name: "build-failure",
    severity: Severity::Error,
    finds: "A program that did not build, with its log",
    needs: Needs::Nothing,
    start: |_| Box::<BuildFailure>::default(),
};

const BUILD_ERROR: u32 = -2i32 as u32;

/// The codes of a failed build, compilation and link, and of options that these refuse.
pub(super) fn is_build_failure(code: i32) -> bool {
    matches!(code, -11 | -15 | -17 | -43 | -66 | -67)
}

struct Build {
    place: Place,
    stack: Option<Object>,
    program: Option<Object>,
    options: String,
    error: Option<i32>,
}

#[derive(Default)]
struct BuildFailure {
    builds: Vec<Build>,
    /// The facts of a program describe only this one of its builds.
    latest: FxHashMap<Object, usize>,
}

impl Watcher for BuildFailure {
    fn wants(&self, _: &Context, function: FunctionId) -> bool {
        function.info().role == Role::Build
    }

    fn call(&mut self, _: &Context, call: &Decoded, _: &Tracker) {
        if call.error.is_none_or(is_build_failure) {
            let program = call.object("program").or_else(|| call.created());
            let options = Facts::as_text(call.record().arg("options").bytes().unwrap_or_default());
            self.latest.extend(program.map(|program| (program, self.builds.len())));
            self.builds.push(Build {
                place: Place::Call(call.id),
                stack: call.stack,
                program,
                options,
                error: call.error,
            });
        }
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        let facts = &cx.trace.facts;
        let mut tally = Tally::default();
        for (index, build) in self.builds.iter().enumerate() {
            let described = build.program.filter(|program| self.latest[program] == index);
            // A build with a callback can return success and fail later.
            let mut statuses =
                described.into_iter().flat_map(|it| facts.per_device(it, key::BUILD_STATUS));
            let failed = statuses
                .find(|status| Facts::as_int(status.1).map(|it| it as u32) == Some(BUILD_ERROR));
            if build.error.is_some() || failed.is_some() {
                let logs =
                    described.into_iter().flat_map(|it| facts.per_device(it, key::BUILD_LOG));
                let mut logs = logs.filter(|log| failed.is_none_or(|failed| failed.0 == log.0));
                let log = logs.find_map(|log| {
                    Some(Facts::as_text(log.1)).filter(|log| !log.trim().is_empty())
                });
                let content =
                    build.program.and_then(|program| facts.bytes(program, key::CONTENT_HASH));
                tally.add(cx, (content, &build.options), build.place, build.stack, (build, log));
            }
        }
        tally.findings(|_, group| {
            let (build, log) = &group.first;
            let program =
                build.program.map_or("A program".into(), |program| cx.trace.describe(program));
            let options = Some(&build.options).filter(|options| !options.trim().is_empty());
            let options =
                options.map(|it| format!(" with the options \"{}\"", safe(it))).unwrap_or_default();
            let code = build.error.map(|code| format!(": {}", error(code))).unwrap_or_default();
            let absent = if log.is_none() { " The trace has no log of that build." } else { "" };
            let message = format!("{program} did not build{options}{code}.{absent}");
            let mut finding = group.finding(
                cx,
                message,
                "Mend the source or the options. `clscope sources` writes out both.",
            );
            let lines = log.iter().flat_map(|log| log.trim().lines());
            finding.detail =
                lines.map(|line| safe(&line.replace('\t', "    ")).into_owned()).collect();
            Some(finding)
        })
    }
}
