//! The tracks of one queue, and its gaps.

use clscope_analysis::{CommandState, HostTime, Queue, QueueId, Span};

use super::{Data, List, Track};
use crate::index::{Bar, Lane, LaneBuilder, Members, Raster};
use crate::theme::Paint;

/// Commands that are not device work with known times. Each sort has a row of its own, so that
/// none can hide among the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Aside {
    Sync,
    NotSampled,
    Untimed,
    BadStamps,
    Failed,
    NeverFinished,
}

impl Aside {
    const ALL: [Self; 6] = [
        Self::Sync,
        Self::NotSampled,
        Self::Untimed,
        Self::BadStamps,
        Self::Failed,
        Self::NeverFinished,
    ];

    pub fn of(state: CommandState) -> Self {
        match state {
            CommandState::Timed => Self::Sync,
            CommandState::NotSampled => Self::NotSampled,
            CommandState::BadStamps => Self::BadStamps,
            CommandState::Failed => Self::Failed,
            CommandState::NeverFinished => Self::NeverFinished,
            _ => Self::Untimed,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Sync => "markers",
            Self::NotSampled => "not sampled",
            Self::Untimed => "untimed",
            Self::BadStamps => "bad stamps",
            Self::Failed => "failed",
            Self::NeverFinished => "never finished",
        }
    }
}

pub struct QueueTracks {
    /// All timed work. It says when the queue was busy.
    pub work: Track,
    /// The same, without overlaps.
    pub lanes: Vec<Track>,
    pub asides: Vec<(Aside, Track)>,
    /// When commands without times may have run, or nothing was recorded.
    pub unknown: Stretches,
}

impl QueueTracks {
    pub fn new(data: &Data, queue: &Queue) -> Self {
        let (trace, list) = (&data.trace, List::Commands(queue.id));
        let process = &trace[queue.process];
        let (mut work, mut asides) = (Members::default(), Aside::ALL.map(|_| Members::default()));
        let (mut unknown, mut open) = (process.unrecorded.clone(), None);
        let mut free = process.span.start;
        let mut lane = LaneBuilder::with_capacity(queue.timed);
        let is_all = data.filter.is_all();
        for (id, command) in queue.commands_with_ids() {
            let is_work = !command.kind().is_sync();
            match command.span() {
                Some(span) if is_work && !queue.out_of_order => {
                    unknown.extend(
                        open.take().map(|from| Span::new(span.start.min(from), span.start)),
                    );
                    free = span.end;
                }
                None if is_work && open.is_none() && command.error().is_none() => {
                    open = Some(trace.place(command).start.max(free));
                }
                _ => {}
            }
            if !is_all && !data.filter.has_command(trace, id) {
                continue;
            }
            if is_work && command.is_timed() {
                work.push(id.index);
                lane.add(data.bar(command));
            } else {
                asides[Aside::of(command.state()) as usize].push(id.index);
            }
        }
        unknown.extend(open.map(|from| Span::new(from, process.span.end.max(from))));
        let work = Track::built(data, list, work, lane);
        let asides = Aside::ALL.into_iter().zip(asides).filter(|aside| !aside.1.is_empty());
        Self {
            lanes: work.separate(data),
            work,
            asides: asides
                .map(|(aside, members)| (aside, Track::new(data, list, members)))
                .collect(),
            unknown: Stretches::new(unknown),
        }
    }
}

/// Spans that are no items.
pub struct Stretches {
    spans: Vec<Span>,
    lane: Lane,
}

impl Stretches {
    pub fn new(spans: Vec<Span>) -> Self {
        let mut all = Self { spans, lane: Lane::default() };
        all.lane = Lane::new((0..all.spans.len() as u32).collect(), |index| all.bar(index));
        all
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn paint(&self, raster: &mut Raster) {
        self.lane.paint(raster, |index| self.bar(index));
    }

    /// The nanoseconds of the window that they cover.
    pub fn cover(&self, window: Span) -> f64 {
        self.lane.busy(window, |index| self.bar(index))
    }

    pub fn overlaps(&self, window: Span) -> bool {
        self.cover(window) > 0.0
    }

    fn bar(&self, index: u32) -> Bar {
        Bar { time: self.spans[index as usize], paint: Paint::MUTED }
    }
}

impl Data {
    pub fn queue(&self, queue: QueueId) -> &QueueTracks {
        &self.queues[queue.index()]
    }

    /// The gap around a time. There are none where a filter hides some of the queue's commands.
    pub fn gap_at(&self, queue: QueueId, time: HostTime) -> Option<Span> {
        let gap = self.gap_before(queue, self.queue(queue).work.started(self, time))?;
        (gap.start <= time && time < gap.end).then_some(gap)
    }

    /// The gap that ends where the work at this position starts, or else with the process.
    pub fn gap_before(&self, queue: QueueId, position: usize) -> Option<Span> {
        let work = &self.queue(queue).work;
        let life = self.trace[self.trace[queue].process].span.clip(self.run);
        let start = work.covered(self, position).unwrap_or(life.start);
        let end = work.item(position).map_or(life.end, |item| self.span(item).start);
        (start < end && !self.filter.picks_kernels()).then_some(Span::new(start, end))
    }
}
