//! Annotations, telemetry, and what was wrong with the files.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use clscope_format::{NoteKind, Object};

use super::{CallId, ProcessId, ThreadId, Trace};
use crate::{HostTime, Span};

/// A stretch of a thread that the program named.
#[derive(Clone, Debug)]
pub struct Range {
    pub thread: ThreadId,
    pub name: Arc<str>,
    /// One that was never closed lasts as long as its process.
    pub span: Span,
    pub closed: bool,
    /// How many ranges enclose it.
    pub depth: u32,
    /// The innermost of those, as a place in `Trace::ranges`.
    pub parent: Option<u32>,
}

/// `clscope_format::NoteKind` says what `values` and `text` mean.
#[derive(Clone, Debug)]
pub struct Note {
    pub process: ProcessId,
    pub thread: Option<ThreadId>,
    pub kind: NoteKind,
    pub at: HostTime,
    pub values: [u64; 2],
    pub text: String,
}

/// The readings of one telemetry counter.
#[derive(Clone, Debug)]
pub struct Series {
    pub name: String,
    pub unit: String,
    pub host: String,
    /// The device as `record` saw it. It is not in `Trace::devices`, but it has facts to match it by.
    pub device: Option<Object>,
    pub samples: Vec<(HostTime, f64)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Problem {
    /// One file among several could not be opened.
    Unreadable { why: String },
    /// A file is cut or has lost chunks.
    Damaged { path: PathBuf, rank: Option<u32> },
    /// The ranks from the first to the last have no trace.
    MissingRanks { first: u32, last: u32 },
    /// The ranks belong to jobs of these sizes, the smallest and the largest, and not all are whole.
    MixedJobs { least: u64, most: u64 },
    /// The readings that turn a process's cycles into nanoseconds are gone.
    NoClock { path: PathBuf },
}

impl Problem {
    /// Puts them in order, and names each file once.
    pub fn tidy(problems: &mut Vec<Self>) {
        problems.sort();
        problems.dedup_by(|next, kept| match (&*next, &mut *kept) {
            (Self::Damaged { path, rank }, Self::Damaged { path: same, rank: known })
                if path == same =>
            {
                *known = known.or(*rank);
                true
            }
            _ => next == kept,
        });
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable { why } => write!(f, "left out: {}", crate::text::safe(why)),
            Self::Damaged { path, rank } => {
                rank.map_or(Ok(()), |rank| write!(f, "rank {rank}: "))?;
                write!(f, "{path:?} is cut or damaged; only its intact chunks are shown")
            }
            Self::NoClock { path } => {
                write!(
                    f,
                    "{path:?} has lost its clock readings, so the times of its calls are wrong"
                )
            }
            Self::MixedJobs { least, most } => write!(
                f,
                "jobs of {least} and of {most} ranks are mixed; remove the files of an earlier run"
            ),
            Self::MissingRanks { first, last } if first == last => {
                write!(f, "rank {first} is missing")
            }
            Self::MissingRanks { first, last } => write!(f, "ranks {first} to {last} are missing"),
        }
    }
}

impl Trace {
    /// The innermost range around a call, as a place in `ranges`.
    #[doc(hidden)]
    pub fn range_around(&self, call: CallId) -> Option<usize> {
        let time = self.call(call).span.start;
        let key = (call.thread, time);
        let after = self.ranges.partition_point(|range| (range.thread, range.span.start) <= key);
        let mut index = after.checked_sub(1).filter(|at| self.ranges[*at].thread == call.thread)?;
        while self.ranges[index].span.end <= time {
            index = self.ranges[index].parent? as usize;
        }
        Some(index)
    }
}
