//! `clscope check`: streams the calls of a trace past every rule.

mod context;
mod finding;
mod flags;
mod replay;
mod rule;
mod rules;
mod tally;
mod text;

use std::cmp::Reverse;

use clscope_analysis::parallel::join;
use clscope_analysis::{FunctionId, Selection, Trace};

use context::Context;
pub use finding::{Finding, Severity, Skipped};
use replay::Tracker;
pub use rule::Rule;
use rule::{Needs, Watcher};
pub use rules::RULES;
pub use rules::svm_unmapped_access::svm_faults;

/// What the rules found in a trace.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Findings {
    /// Errors, then warnings, then advice by the time at stake.
    pub findings: Vec<Finding>,
    /// The rules that could not judge all of the trace.
    pub skipped: Vec<Skipped>,
}

/// A rule at work, and for each process whether it may judge it.
struct Active<'a> {
    rule: &'static Rule,
    watcher: Box<dyn Watcher + 'a>,
    judges: Vec<bool>,
}

impl Findings {
    /// Runs every rule but those named in `off`. The rules see all of the trace, and report what
    /// they find in the selection.
    pub fn of(trace: &Trace, selection: &Selection, off: &[&str]) -> Self {
        let cx = Context::new(trace, selection);
        let mut result = Self::default();
        let mut active = Vec::new();
        for rule in RULES.iter().filter(|rule| !off.contains(&rule.name)) {
            let mut judges = Vec::new();
            for process in &trace.processes {
                let obstacle = rule.needs.obstacle(trace, process);
                let is_selected = selection.has_process(process.id);
                judges.push(is_selected && obstacle.is_none());
                obstacle.filter(|_| is_selected).into_iter().for_each(|why| result.skip(rule, why));
            }
            if judges.contains(&true) {
                active.push(Active { rule, watcher: (rule.start)(&cx), judges });
            }
        }
        // Following the order costs as much as all the other rules, so it gets a core and a pass.
        let (ours, apart): (Vec<_>, Vec<_>) = active.into_iter().partition(|it| {
            !it.watcher.follows_order(&cx)
                && FunctionId::all().any(|function| it.watcher.wants(&cx, function))
        });
        let (first, second) = join(crate::is_big(trace), || run(&cx, ours), || run(&cx, apart));
        for (rule, findings) in first.into_iter().chain(second) {
            match findings {
                Some(findings) => result.findings.extend(findings),
                None => result.skip(rule, "the file changed while it was being read"),
            }
        }
        result.findings.sort_by_key(|finding| (finding.severity, Reverse(finding.stake_ns)));
        result
    }

    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }

    fn skip(&mut self, rule: &Rule, reason: &'static str) {
        match self.skipped.iter_mut().find(|skipped| skipped.reason == reason) {
            Some(skipped) if skipped.rules.contains(&rule.name) => {}
            Some(skipped) => skipped.rules.push(rule.name),
            None => self.skipped.push(Skipped { rules: vec![rule.name], reason }),
        }
    }
}

/// Each rule's findings, or nothing where it needed calls that could not be read again.
fn run(cx: &Context, mut active: Vec<Active>) -> Vec<(&'static Rule, Option<Vec<Finding>>)> {
    let missed = feed(cx, &mut active);
    let finish = |Active { rule, watcher, judges }| {
        let may_speak = missed == 0 || rule.needs == Needs::Nothing;
        (rule, may_speak.then(|| rule.conclude(watcher.finish(cx, &judges))))
    };
    active.into_iter().map(finish).collect()
}

/// Gives how many calls could not be read again.
fn feed(cx: &Context, active: &mut [Active]) -> u64 {
    let those = |wants: &dyn Fn(&dyn Watcher) -> bool| -> Vec<usize> {
        (0..active.len()).filter(|at| wants(&*active[*at].watcher)).collect()
    };
    let by_function: Vec<_> =
        FunctionId::all().map(|function| those(&|it| it.wants(cx, function))).collect();
    let following = those(&|it| it.follows_order(cx));
    if following.is_empty() && by_function.iter().all(Vec::is_empty) {
        return 0;
    }
    let mut tracker = Tracker::new(cx.trace, !following.is_empty());
    let mut replay = cx.trace.replay_of(|function| {
        !by_function[function.index()].is_empty()
            || !following.is_empty() && tracker.wants(function)
    });
    while let Some(call) = replay.next_call() {
        if !following.is_empty() {
            tracker.call(&call, |placed| {
                let process = cx.trace[placed.uses.id.queue].process;
                for at in &following {
                    if active[*at].judges[process.index()] {
                        active[*at].watcher.command(cx, placed);
                    }
                }
            });
        }
        for at in &by_function[call.function.index()] {
            if active[*at].judges[call.process.index()] {
                active[*at].watcher.call(cx, &call, &tracker);
            }
        }
    }
    replay.missed()
}
