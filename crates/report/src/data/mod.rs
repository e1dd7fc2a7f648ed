//! What a report says. It borrows nothing from a trace, so that a job's ranks can be read one at a
//! time and their reports merged.

mod cost;
mod ranges;
mod ranks;
mod rows;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use clscope_analysis::parallel::join;
use clscope_analysis::stats::{CallStats, CommandStats};
use clscope_analysis::{Error, Filter, Host, Problem, Progress, Selection, Source, Span, Trace};
use clscope_devices::KernelUse;
use clscope_explain::Explanation;
pub(crate) use cost::Cost;
pub(crate) use ranges::RangeRow;
pub(crate) use ranks::{Ranks, Spread};
pub(crate) use rows::{ClockRow, FailureRow, ProcessRow, QueueRow};

/// Fewer calls are not worth another thread.
const MANY_CALLS: usize = 100_000;

/// Where the time went. It serializes as `report --json`.
#[derive(Debug, Default)]
pub struct Report {
    pub(crate) incomplete: bool,
    pub(crate) partial: bool,
    pub(crate) sampled: bool,
    /// There is none where the filters let nothing through.
    pub(crate) span: Option<Span>,
    pub(crate) filtered: bool,
    pub(crate) wall_origin: Option<i64>,
    pub(crate) problems: Vec<Problem>,
    /// Sentences about shared memory that was misused, and programs that left no other trace.
    pub(crate) faults: Vec<String>,
    pub(crate) hosts: Vec<Host>,
    pub(crate) processes: Vec<ProcessRow>,
    pub(crate) queues: Vec<QueueRow>,
    pub(crate) clocks: Vec<ClockRow>,
    pub(crate) commands: CommandStats,
    pub(crate) calls: Vec<CallStats>,
    pub(crate) failures: Vec<FailureRow>,
    pub(crate) explanation: Explanation,
    pub(crate) resources: Vec<KernelUse>,
    pub(crate) ranges: Vec<RangeRow>,
    pub(crate) ranks: Ranks,
    pub(crate) cost: Cost,
}

impl Report {
    /// Loads one part of the source at a time, so that it needs only the memory of the largest.
    pub fn read(source: &Source, filter: &Filter, progress: Progress<'_>) -> Result<Self, Error> {
        let mut report = Self::default();
        for trace in source.parts(progress) {
            let trace = trace?;
            report.merge(Self::of(&trace, &filter.select(&trace)));
        }
        report.filtered = !filter.is_empty();
        Ok(report)
    }

    /// The spread over ranks comes only from `read`.
    pub fn of(trace: &Trace, selection: &Selection) -> Self {
        let is_big = trace.threads.iter().map(|it| it.calls.len()).sum::<usize>() > MANY_CALLS;
        let count = || {
            let resources = KernelUse::all(trace, selection);
            (QueueRow::all(trace, selection), CallStats::of(trace, selection), resources)
        };
        let (((queues, commands), calls, resources), explanation) =
            join(is_big, count, || Explanation::of(trace, selection));
        let processes = ProcessRow::all(trace, selection);
        let is_void = selection.is_void(trace);
        Self {
            incomplete: !trace.is_complete(),
            partial: trace.is_partial(),
            sampled: trace.is_sampled(),
            span: (!is_void).then_some(selection.span),
            filtered: !selection.is_all(),
            wall_origin: trace.wall_origin,
            problems: trace.problems.clone(),
            faults: crate::notices::faults(trace),
            hosts: trace.hosts.clone(),
            clocks: ClockRow::all(trace, selection),
            failures: FailureRow::all(trace, selection),
            ranges: RangeRow::all(trace, selection),
            ranks: Ranks::of(&processes, &commands),
            cost: Cost::of(trace, selection, &queues),
            processes,
            queues,
            commands,
            calls,
            explanation,
            resources,
        }
    }

    fn merge(&mut self, other: Self) {
        self.incomplete |= other.incomplete;
        self.partial |= other.partial;
        self.sampled |= other.sampled;
        self.span = self.span.into_iter().chain(other.span).reduce(Span::hull);
        self.wall_origin = other.wall_origin;
        self.problems.extend(other.problems);
        Problem::tidy(&mut self.problems);
        merge_rows(&mut self.faults, other.faults, String::clone, |_, _| {});
        self.hosts.extend(other.hosts);
        self.processes.extend(other.processes);
        self.queues.extend(other.queues);
        self.clocks.extend(other.clocks);
        self.explanation.merge(other.explanation);
        self.ranks.merge(other.ranks);
        self.cost.merge(&other.cost);

        let longest = [&self.commands, &other.commands].map(|commands| {
            let kernels = commands.kernels.iter();
            kernels.map(|it| (&it.name, it.runs.durations.max())).collect::<HashMap<_, _>>()
        });
        let kernel = |it: &KernelUse| (it.name.clone(), it.device.clone());
        merge_rows(&mut self.resources, other.resources, kernel, |own, other| {
            if longest[1].get(&other.name) > longest[0].get(&own.name) {
                *own = other;
            }
        });

        let CommandStats { kernels, transfers, others } = &mut self.commands;
        merge_rows(
            kernels,
            other.commands.kernels,
            |it| it.name.clone(),
            |a, b| a.runs.merge(&b.runs),
        );
        for (own, more) in [(transfers, other.commands.transfers), (others, other.commands.others)]
        {
            merge_rows(own, more, |it| it.kind, |a, b| a.runs.merge(&b.runs));
        }
        self.commands.sort();
        merge_rows(&mut self.calls, other.calls, |it| it.function, |a, b| a.merge(&b));
        self.calls.sort_by_key(|calls| Reverse(calls.total_ns));
        merge_rows(
            &mut self.failures,
            other.failures,
            |it| (it.function, it.code),
            |a, b| a.merge(b),
        );
        self.failures.sort_by_key(|failure| Reverse(failure.count));
        merge_rows(&mut self.ranges, other.ranges, |it| it.path.clone(), |a, b| a.merge(&b));
        RangeRow::sort(&mut self.ranges);
    }

    pub(crate) fn lost_records(&self) -> u64 {
        self.processes.iter().fold(0, |sum, row| sum.saturating_add(row.process.lost))
    }

    /// Whether any process comes from another tool, which keeps no results of calls.
    pub(crate) fn is_imported(&self) -> bool {
        self.processes.iter().any(|row| row.process.imported.is_some())
    }
}

fn merge_rows<T, K: Hash + Eq>(
    own: &mut Vec<T>,
    more: Vec<T>,
    key: impl Fn(&T) -> K,
    absorb: impl Fn(&mut T, T),
) {
    let places: HashMap<K, usize> = own.iter().map(&key).zip(0..).collect();
    for row in more {
        match places.get(&key(&row)) {
            Some(&place) => absorb(&mut own[place], row),
            None => own.push(row),
        }
    }
}
