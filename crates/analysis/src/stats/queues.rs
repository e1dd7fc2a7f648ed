//! How busy a queue was, and how long its commands waited to start.

use rustc_hash::FxHashMap;

use super::durations::percentile_index;
use super::{Estimate, Sampling};
use crate::{Command, CommandState, Queue, QueueId, Selection, Span, Trace};

#[derive(Clone, Debug)]
pub struct QueueStats {
    pub queue: QueueId,
    pub commands: u64,
    /// How many commands are in each state but `Timed`, for the states that occur.
    pub untimed: Vec<(CommandState, u64)>,
    /// The time in which a timed command other than a marker or barrier ran. There is none where
    /// the queue has commands but none was timed.
    pub busy_ns: Option<u64>,
    /// That, with the commands that sampling passed over.
    pub estimate: Option<Estimate>,
    /// The selected part of its process's life.
    pub span: Span,
    /// That, without pauses and what a ring dropped: the time of which `busy_ns` is a share.
    pub recorded_ns: u64,
    pub latency: Option<Latency>,
}

/// The time from QUEUED to START.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Latency {
    pub median_ns: u64,
    pub p95_ns: u64,
    pub max_ns: u64,
    pub total_ns: u64,
}

impl QueueStats {
    pub fn of(trace: &Trace, selection: &Selection, queue: &Queue) -> Self {
        Self::visiting(trace, selection, queue, |_| {})
    }

    /// Also hands each selected command to `visit`, which spares a second pass over them.
    #[inline]
    pub fn visiting(
        trace: &Trace,
        selection: &Selection,
        queue: &Queue,
        mut visit: impl FnMut(&Command),
    ) -> Self {
        let process = &trace[queue.process];
        let span = process.span.clip(selection.span);
        let sampled = process.settings.sample.is_some();
        let (mut commands, mut busy) = (0, Busy::default());
        let mut latencies = Latencies::default();
        let mut untimed = std::collections::BTreeMap::new();
        let mut samples: FxHashMap<_, Sampling> = FxHashMap::default();
        for command in queue.commands() {
            if !selection.keeps(trace, command) {
                continue;
            }
            visit(command);
            commands += 1;
            if !command.is_timed() {
                *untimed.entry(command.state()).or_insert(0) += 1;
            }
            if command.kind().is_sync() {
                continue;
            }
            busy.add(command, span, queue.serial);
            if let Some(ns) = command.latency() {
                latencies.add(ns);
            }
            if sampled {
                samples.entry((command.kind(), command.entry())).or_default().add(command);
            }
        }
        let known = commands == 0 || untimed.values().sum::<u64>() < commands;
        let busy_ns = known.then(|| busy.total());
        let unseen = samples.values().filter_map(Sampling::unseen).reduce(Estimate::plus);
        let estimate = unseen.zip(busy_ns).map(|(unseen, seen)| {
            let all = unseen.plus(Estimate::exact(seen));
            Estimate { ns: all.ns.min(span.duration()), ..all }
        });
        // A command may run on into a pause.
        let seen = estimate.map(|estimate| estimate.ns).or(busy_ns).unwrap_or(0);
        let recorded_ns =
            span.duration().saturating_sub(unrecorded_ns(trace, queue, span)).max(seen);
        let (untimed, latency) = (untimed.into_iter().collect(), latencies.finish());
        Self { queue: queue.id, commands, untimed, busy_ns, estimate, span, recorded_ns, latency }
    }

    /// The estimate where there is one, or else what was measured.
    pub fn busy(&self) -> Option<u64> {
        self.estimate.map(|estimate| estimate.ns).or(self.busy_ns)
    }
}

/// The part of `span` in which a queue's commands were not recorded. A ring drops each thread's
/// records by itself, so a quiet thread's queue can be whole from long before the others are.
pub fn unrecorded_ns(trace: &Trace, queue: &Queue, span: Span) -> u64 {
    let first = queue.commands().first().map(|command| trace.call(command.call()).span.start);
    let gaps = trace[queue.process].unrecorded.iter().map(|gap| {
        Span::new(gap.start, first.filter(|first| gap.contains(*first)).unwrap_or(gap.end))
    });
    Busy { sum: 0, spans: gaps.map(|gap| gap.clip(span)).collect() }.total()
}

#[derive(Default)]
struct Busy {
    sum: u64,
    /// Only where commands may overlap.
    spans: Vec<Span>,
}

impl Busy {
    #[inline(always)]
    fn add(&mut self, command: &Command, within: Span, serial: bool) {
        let (Some(span), Some(ns)) = (command.span(), command.duration()) else { return };
        let clipped = span.clip(within);
        if serial {
            self.sum =
                self.sum.saturating_add(if clipped == span { ns } else { clipped.duration() });
        } else {
            self.spans.push(clipped);
        }
    }

    fn total(mut self) -> u64 {
        self.spans.sort_unstable_by_key(|span| span.start);
        let mut covered = crate::HostTime(0);
        for span in self.spans {
            self.sum += span.end.since(span.start.max(covered));
            covered = covered.max(span.end);
        }
        self.sum
    }
}

/// Nearly all are short, and take half the room that way.
#[derive(Default)]
struct Latencies {
    short: Vec<u32>,
    long: Vec<u64>,
    total_ns: u64,
    max_ns: u64,
}

impl Latencies {
    #[inline(always)]
    fn add(&mut self, ns: u64) {
        (self.total_ns, self.max_ns) = (self.total_ns.saturating_add(ns), self.max_ns.max(ns));
        match u32::try_from(ns) {
            Ok(ns) => self.short.push(ns),
            Err(_) => self.long.push(ns),
        }
    }

    fn finish(mut self) -> Option<Latency> {
        let count = self.short.len() + self.long.len();
        let places =
            [count.checked_sub(1)? / 2, count / 2, percentile_index(count as u64, 95) as usize];
        // Each selection leaves the longer ones after it, so the next looks only among those.
        let mut done = 0;
        let [low, high, p95_ns] = places.map(|place| {
            let from = std::mem::replace(&mut done, place);
            match place.checked_sub(self.short.len()) {
                None => (*self.short[from..].select_nth_unstable(place - from).1).into(),
                Some(place) => *self.long.select_nth_unstable(place).1,
            }
        });
        let Self { total_ns, max_ns, .. } = self;
        Some(Latency { median_ns: u64::midpoint(low, high), p95_ns, max_ns, total_ns })
    }
}
