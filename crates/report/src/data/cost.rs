//! An estimate of what recording cost the program. `docs/performance.md` has the measurements.

use clscope_analysis::{Selection, Trace};
use clscope_format::key;

use super::QueueRow;

/// Writing the record of one call.
const CALL_NS: u64 = 63;
/// Walking the stack of one enqueue, under `--stacks`.
const STACK_NS: u64 = 6100;
/// What NVIDIA's driver takes for each command that has a timed event. Others take next to nothing.
const NVIDIA_EVENT_NS: u64 = 10_000;
/// Sampling is worth a hint where timing takes one part in this many, of at least so many commands.
const NOTABLE_SHARE: u64 = 20;
const NOTABLE_COMMANDS: u64 = 1000;
/// Commands that run this many times longer than timing them takes hide it: the device stays fed.
const HIDDEN: u64 = 4;
/// A thread with this many times fewer calls than the busiest, such as a main thread that only sets
/// up, does not count for the length of the run.
const IDLE_THREAD: usize = 100;

/// It covers the selected processes whole, whatever else the filters say.
#[derive(Debug, Default)]
pub(crate) struct Cost {
    /// Estimated from the number of calls.
    pub recording_ns: u64,
    /// Measured while fetching device times, with the driver's price where that is known.
    pub timing_ns: u64,
    /// For how long the busy threads were using OpenCL, summed.
    pub threads_ns: u64,
    timed_commands: u64,
    busy_ns: u64,
}

impl Cost {
    pub fn of(trace: &Trace, selection: &Selection, queues: &[QueueRow]) -> Self {
        let counts = |process| selection.has_process(process) && trace[process].imported.is_none();
        // A filter hides some of the commands, so they cannot be called short.
        let is_narrowed = selection.window().is_some() || selection.picks_commands();
        let busy_ns = queues.iter().filter_map(|it| it.stats.busy()).fold(0, u64::saturating_add);
        let mut cost =
            Self { busy_ns: if is_narrowed { u64::MAX } else { busy_ns }, ..Self::default() };
        let threads = trace.threads.iter().filter(|thread| counts(thread.process));
        let most_calls = threads.clone().map(|thread| thread.calls.len()).max().unwrap_or(0);
        for thread in threads {
            let mut calls = thread.calls.iter();
            let is_busy = thread.calls.len() >= most_calls / IDLE_THREAD;
            let (first, last) = (calls.next(), calls.next_back());
            let active = first.map(|first| first.span.hull(last.unwrap_or(first).span));
            let collecting = thread.collecting.iter().map(|span| span.duration());
            cost.merge(&Self {
                recording_ns: thread.calls.len() as u64 * CALL_NS,
                timing_ns: collecting.fold(0, u64::saturating_add),
                threads_ns: active.filter(|_| is_busy).map_or(0, |span| span.duration()),
                ..Self::default()
            });
        }
        for queue in trace.queues.iter().filter(|queue| counts(queue.process)) {
            let platform = trace[queue.device].platform;
            let vendor = platform.and_then(|it| trace.facts.text(it, key::PLATFORM_VENDOR));
            let is_nvidia = vendor.is_some_and(|vendor| vendor.starts_with("NVIDIA"));
            let stacks =
                if trace[queue.process].settings.stacks { queue.commands().len() } else { 0 };
            cost.merge(&Self {
                recording_ns: stacks as u64 * STACK_NS,
                timing_ns: if is_nvidia { queue.timed as u64 * NVIDIA_EVENT_NS } else { 0 },
                timed_commands: queue.timed as u64,
                ..Self::default()
            });
        }
        cost
    }

    pub fn merge(&mut self, other: &Self) {
        self.recording_ns = self.recording_ns.saturating_add(other.recording_ns);
        self.timing_ns = self.timing_ns.saturating_add(other.timing_ns);
        self.threads_ns = self.threads_ns.saturating_add(other.threads_ns);
        self.timed_commands += other.timed_commands;
        self.busy_ns = self.busy_ns.saturating_add(other.busy_ns);
    }

    /// There is none for another tool's trace.
    pub fn total_ns(&self) -> Option<u64> {
        (self.threads_ns > 0).then(|| self.recording_ns.saturating_add(self.timing_ns))
    }

    /// Whether the commands are so short that timing each of them distorts the run.
    pub fn distorts(&self) -> bool {
        self.timed_commands >= NOTABLE_COMMANDS
            && self.timing_ns > self.threads_ns / NOTABLE_SHARE
            && self.timing_ns > self.busy_ns / HIDDEN
    }
}
