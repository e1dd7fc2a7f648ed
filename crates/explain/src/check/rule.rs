//! What a rule is.

use std::cmp::Reverse;

use clscope_analysis::text::{duration, plural};
use clscope_analysis::{Decoded, Ending, FunctionId, Process, Trace};
use clscope_format::NoteKind;

use super::replay::{Placed, Tracker};
use super::{Context, Finding, Severity};

/// One rule's findings beyond this many are summed up in one.
const MAX_FINDINGS: usize = 20;

/// One kind of finding.
pub struct Rule {
    pub name: &'static str,
    /// The gravest that its findings can be.
    pub severity: Severity,
    pub finds: &'static str,
    pub(super) needs: Needs,
    pub(super) start: for<'a> fn(&Context<'a>) -> Box<dyn Watcher + 'a>,
}

/// How much of a process's story a rule must have to be right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Needs {
    Nothing,
    /// Every call up to the end, even an abrupt one.
    EveryCall,
    /// That, and no command from a function that is not recorded.
    EveryCommand,
    CleanExit,
}

/// A rule's state during one pass.
pub(super) trait Watcher: Send {
    /// Whether `call` is to get the calls of this function.
    fn wants(&self, _: &Context, _: FunctionId) -> bool {
        false
    }

    /// Gets calls in the order in which they returned.
    fn call(&mut self, _: &Context, _: &Decoded, _: &Tracker) {}

    /// Whether it needs the order of commands, which is costly and otherwise not followed.
    fn follows_order(&self, _: &Context) -> bool {
        false
    }

    /// Gets commands in an order in which they may run.
    fn command(&mut self, _: &Context, _: &Placed) {}

    /// `judged` says for each process whether the rule may speak of it.
    fn finish(self: Box<Self>, cx: &Context, judged: &[bool]) -> Vec<Finding>;
}

impl Needs {
    /// Why a process cannot be judged.
    pub fn obstacle(self, trace: &Trace, process: &Process) -> Option<&'static str> {
        let hides_commands = || {
            let ours = trace.notes.iter().filter(|note| note.process == process.id);
            let mut unknown = ours.filter(|note| note.kind == NoteKind::UNKNOWN_EXTENSION);
            unknown.any(|note| note.text.starts_with("clEnqueue"))
        };
        Some(match self {
            Self::Nothing => return None,
            _ if process.imported.is_some() => "the trace comes from another tool",
            _ if process.partial => "only a part of the run was recorded",
            _ if process.damaged || process.lost > 0 => "records are missing",
            _ if process.ending == Ending::Running => "the program is still running",
            Self::EveryCommand if hides_commands() => {
                "the program may enqueue through an extension that is not recorded"
            }
            Self::CleanExit if !process.ending.is_clean() => "the program did not exit normally",
            _ => return None,
        })
    }
}

impl Rule {
    /// Signs and ranks a watcher's findings.
    pub(super) fn conclude(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        for finding in &mut findings {
            (finding.rule, finding.severity) = (self.name, finding.severity.max(self.severity));
        }
        findings.sort_by_key(|it| {
            (it.severity, Reverse(it.stake_ns), it.first_ns, it.places.first().copied())
        });
        if findings.len() > MAX_FINDINGS + 1 {
            let rest = findings.split_off(MAX_FINDINGS);
            let stake = rest.iter().filter_map(|it| it.stake_ns).reduce(u64::saturating_add);
            let stake = stake.map(|ns| format!(", with up to {} at stake in all", duration(ns)));
            let more = plural(rest.len() as u64, "more finding");
            findings.push(Finding {
                count: rest.iter().map(|it| it.count).sum(),
                message: format!("{more} of this rule{}.", stake.unwrap_or_default()),
                fix: "Mend those above, or narrow the check with --kernel, --queue or --from."
                    .into(),
                first_ns: rest.iter().filter_map(|it| it.first_ns).min(),
                // The sum would rank it above the findings that it follows.
                stake_ns: None,
                site: None,
                detail: Vec::new(),
                ..rest[0].clone()
            });
        }
        findings
    }
}
