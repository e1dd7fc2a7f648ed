//! A program that did not build, with its log.

use clscope_analysis::text::{error, safe};
use clscope_format::key;

use super::*;
use crate::source::Builds;

pub const RULE: Rule = Rule {
    name: "build-failure",
    severity: Severity::Error,
    finds: "A program that did not build, with its log",
    needs: Needs::Nothing,
    start: |_| Box::<BuildFailure>::default(),
};

const FIX: &str = "Mend the source or the options. `clscope sources` writes out both.";

#[derive(Default)]
struct BuildFailure(Builds);

impl Watcher for BuildFailure {
    fn wants(&self, _: &Context, function: FunctionId) -> bool {
        Builds::wants(function)
    }

    fn call(&mut self, _: &Context, call: &Decoded, _: &Tracker) {
        self.0.add(call);
    }

    fn finish(self: Box<Self>, cx: &Context, _: &[bool]) -> Vec<Finding> {
        let builds = self.0.finish(cx.trace);
        let mut tally = Tally::default();
        for build in builds.iter().filter(|build| build.failed) {
            let content = build.program.and_then(|it| cx.trace.facts.bytes(it, key::CONTENT_HASH));
            tally.add(cx, (content, &build.options), Place::Call(build.call), build.stack, build);
        }
        tally.findings(|_, group| {
            let build = group.first;
            let mut message = build.program.map_or("A program".into(), |it| cx.trace.describe(it));
            message += " did not build";
            if !build.options.is_empty() {
                message += &format!(" with the options \"{}\"", safe(&build.options));
            }
            message.extend(build.error.map(|code| format!(": {}", error(code))));
            message +=
                if build.log.is_some() { "." } else { ". The trace has no log of that build." };
            let lines = build.log.iter().flat_map(|log| log.trim().lines());
            let detail = lines.map(|line| safe(&line.replace('\t', "    ")).into_owned()).collect();
            Some(Finding { detail, ..group.finding(cx, message, FIX) })
        })
    }
}
