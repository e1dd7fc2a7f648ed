//! The tracks of one host thread.

use clscope_analysis::{Thread, text};
use clscope_format::NoteKind;

use super::{Data, List, Track};
use crate::index::Members;

pub struct ThreadTracks {
    /// For its row.
    pub label: String,
    /// For anywhere else, with its rank if it has one: `thread 12 app of rank 3`, and `r3/12`.
    pub title: String,
    pub tag: String,
    /// By depth. There is at least one.
    pub calls: Vec<Track>,
    pub ranges: Vec<Track>,
    pub marks: Option<Track>,
}

impl ThreadTracks {
    pub fn new(data: &Data, thread: &Thread) -> Self {
        let (calls, trace) = (&thread.calls, &data.trace);
        let depths = if calls.max_depth() == 0 {
            vec![Members::first(calls.len())]
        } else {
            by_depth(calls.iter().map(|call| call.depth.into()).zip(0..))
        };
        let first = trace.ranges.partition_point(|range| range.thread < thread.id);
        let ranges = trace.ranges[first..].iter().take_while(|range| range.thread == thread.id);
        let ranges = by_depth(ranges.map(|range| range.depth as usize).zip(first as u32..));
        let is_mark = |note: &clscope_analysis::Note| {
            note.kind == NoteKind::MARK && note.thread == Some(thread.id)
        };
        let marks: Members =
            trace.notes.iter().zip(0..).filter(|it| is_mark(it.0)).map(|it| it.1).collect();
        let tracks = |list, all: Vec<Members>| {
            all.into_iter().map(|it| Track::new(data, list, it)).collect()
        };
        let label = format!("thread {} {}", thread.tid, text::safe(&thread.name));
        let label = label.trim_end().to_owned();
        let (title, tag) = match trace[thread.process].rank {
            Some(rank) => (format!("{label} of rank {rank}"), format!("r{rank}/{}", thread.tid)),
            None => (label.clone(), thread.tid.to_string()),
        };
        Self {
            label,
            title,
            tag,
            calls: tracks(List::Calls(thread.id), depths),
            ranges: tracks(List::Ranges, ranges),
            marks: (!marks.is_empty()).then(|| Track::new(data, List::Marks, marks)),
        }
    }
}

fn by_depth(items: impl Iterator<Item = (usize, u32)>) -> Vec<Members> {
    let mut depths = Vec::new();
    for (depth, index) in items {
        depths.resize_with(depths.len().max(depth + 1), Members::default);
        depths[depth].push(index);
    }
    depths.retain(|members| !members.is_empty());
    depths
}
