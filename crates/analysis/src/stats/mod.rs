//! Where the time of a selection went. Each list has its largest first.

mod durations;
mod queues;
mod runs;

use std::cmp::Reverse;

use clscope_format::api::CommandKind;
pub use durations::{Durations, Tally};
pub use queues::{Latency, QueueStats, unrecorded_ns};
pub use runs::{Estimate, Runs, RunsBuilder, Sampling};

use crate::{Command, EntryId, FunctionId, Selection, Trace};

/// The name of a kernel whose name was not recorded.
pub const UNKNOWN_KERNEL: &str = "(unknown)";

/// The launches of all kernels with one name.
#[derive(Clone, Debug)]
pub struct KernelStats {
    /// The `first_of_name`.
    pub entry: Option<EntryId>,
    pub name: String,
    pub display_name: String,
    pub runs: Runs,
}

#[derive(Clone, Debug)]
pub struct KindStats {
    pub kind: CommandKind,
    pub runs: Runs,
}

#[derive(Clone, Debug, Default)]
pub struct CommandStats {
    pub kernels: Vec<KernelStats>,
    pub transfers: Vec<KindStats>,
    /// Command buffers, markers and the like.
    pub others: Vec<KindStats>,
}

impl CommandStats {
    pub fn of(trace: &Trace, selection: &Selection) -> Self {
        let mut builder = CommandStatsBuilder::new(trace);
        selection.commands(trace).for_each(|(_, command)| builder.add(command));
        builder.finish()
    }

    pub fn sort(&mut self) {
        self.kernels.sort_by_key(|kernel| Reverse((kernel.runs.weight(), kernel.runs.count)));
        for kinds in [&mut self.transfers, &mut self.others] {
            kinds.sort_by_key(|kind| Reverse((kind.runs.weight(), kind.runs.count)));
        }
    }
}

/// Gathers any commands into `CommandStats`.
pub struct CommandStatsBuilder<'a> {
    trace: &'a Trace,
    sampled: bool,
    /// One for each kind, and then one for each entry.
    runs: Vec<Option<Box<RunsBuilder>>>,
}

impl<'a> CommandStatsBuilder<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        let runs = vec![None; CommandKind::ALL.len() + trace.entries.len()];
        Self { trace, sampled: trace.is_sampled(), runs }
    }

    #[inline(always)]
    pub fn add(&mut self, command: &Command) {
        let index = match command.entry() {
            Some(entry) => CommandKind::ALL.len() + self.trace[entry].first_of_name.index(),
            None => command.kind() as usize,
        };
        self.runs[index].get_or_insert_default().add(command, self.sampled);
    }

    pub fn finish(self) -> CommandStats {
        let mut stats = CommandStats::default();
        for (index, runs) in self.runs.into_iter().enumerate() {
            let Some(runs) = runs.map(|runs| runs.finish()) else { continue };
            match CommandKind::ALL.get(index) {
                Some(CommandKind::Kernel) | None => {
                    let entry = index.checked_sub(CommandKind::ALL.len());
                    let entry = entry.map(|index| &self.trace.entries[index]);
                    stats.kernels.push(KernelStats {
                        entry: entry.map(|entry| entry.id),
                        name: entry.map_or(UNKNOWN_KERNEL, |entry| &entry.name).into(),
                        display_name: entry.map_or(UNKNOWN_KERNEL, |it| &it.display_name).into(),
                        runs,
                    });
                }
                Some(&kind) if kind.is_transfer() => stats.transfers.push(KindStats { kind, runs }),
                Some(&kind) => stats.others.push(KindStats { kind, runs }),
            }
        }
        stats.sort();
        stats
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallStats {
    pub function: FunctionId,
    pub count: u64,
    pub errors: u64,
    pub total_ns: u64,
    pub max_ns: u64,
}

impl CallStats {
    pub fn of(trace: &Trace, selection: &Selection) -> Vec<Self> {
        let none = |function| Self { function, count: 0, errors: 0, total_ns: 0, max_ns: 0 };
        let mut all: Vec<_> = FunctionId::all().map(none).collect();
        if selection.window().is_some() || selection.picks_commands() {
            selection.for_each_call(trace, |_, call| {
                all[call.function.index()].add(call.span.duration(), call.failed);
            });
        } else {
            for thread in trace.threads.iter().filter(|it| selection.has_thread(trace, it.id)) {
                thread.calls.for_each_brief(|function, ns, failed| all[function].add(ns, failed));
            }
        }
        all.retain(|stats| stats.count > 0);
        all.sort_by_key(|stats| Reverse(stats.total_ns));
        all
    }

    #[inline(always)]
    fn add(&mut self, ns: u64, failed: bool) {
        self.count += 1;
        self.total_ns = self.total_ns.saturating_add(ns);
        if failed || ns > self.max_ns {
            self.errors += u64::from(failed);
            self.max_ns = self.max_ns.max(ns);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.errors += other.errors;
        self.total_ns = self.total_ns.saturating_add(other.total_ns);
        self.max_ns = self.max_ns.max(other.max_ns);
    }
}
