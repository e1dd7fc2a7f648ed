//! Reads files into a trace, in two steps: `Source` finds the processes and the common time axis
//! from a few chunks, and then loads all of them at once, or a part at a time.

mod axis;
mod chunks;
mod files;
mod header;
mod image;
mod limits;
mod plan;
mod shared;
mod symbols;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use chunks::Reader;
use clscope_format::TraceFile;
pub(crate) use files::File;
use plan::{Plan, Planned};
use rustc_hash::FxHashMap;
pub(crate) use shared::SharedMemory;

use crate::decode::Numbering;
use crate::{Error, Problem, ProcessId, Span, Trace};

/// Processes without a rank are loaded together up to this many bytes of records.
const PART_BYTES: u64 = 128 << 20;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Nanoseconds to add to the times of each named host.
    pub host_offsets: Vec<(String, i64)>,
    /// Keep the calls and commands of a big trace in temporary files: see `Trace::trim`. What
    /// else would grow with them is not kept: `Trace::order` and `Thread::collecting`.
    pub spill: bool,
    /// Names the call sites of processes whose parts were never packed.
    pub resolver: Option<symbols::Resolver>,
}

/// Is told how many bytes of records have been read, and how many there are.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// Files that have been found and checked, and not yet read.
pub struct Source {
    paths: Vec<PathBuf>,
    state: files::State,
    files: Vec<Arc<File>>,
    plan: Plan,
    spill: bool,
}

/// What one part hands on to the next.
struct Loading<'a> {
    numbering: Numbering,
    spill: bool,
    done: u64,
    total: u64,
    progress: Progress<'a>,
}

impl Source {
    /// Takes files, folders of `.clscope` files, and what `record` has left in `FILE.parts`.
    pub fn open(paths: &[impl AsRef<Path>], options: Options) -> Result<Self, Error> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().into()).collect();
        let state = files::State::of(&paths);
        let (mut files, problems) = files::open(&paths)?;
        let has_folder = paths.iter().any(|path| path.is_dir());
        let mut plan = Plan::new(&files, problems.clone(), has_folder, &options)?;
        if let Some(names) = options.resolver.and_then(|resolver| symbols::resolve(&plan, resolver))
        {
            files.push(names);
            plan = Plan::new(&files, problems, has_folder, &options)?;
        }
        Ok(Self { paths, state, files, plan, spill: options.spill })
    }

    pub fn files(&self) -> impl Iterator<Item = &TraceFile> {
        self.files.iter().map(|file| &file.index)
    }

    /// The files that the paths led to, also those that are imported or unreadable.
    pub fn paths(&self) -> Vec<&Path> {
        self.state.paths().collect()
    }

    /// What is known to be wrong before any chunk of calls is read.
    pub fn problems(&self) -> &[Problem] {
        &self.plan.problems
    }

    /// The size of all records, unpacked.
    pub fn bytes(&self) -> u64 {
        self.plan.processes.iter().map(Planned::bytes).sum()
    }

    /// Whether opening the same paths again may give more. While a process runs, it always may.
    pub fn has_changed(&self) -> bool {
        self.plan.is_running() || files::State::of(&self.paths) != self.state
    }

    pub fn load(&self, progress: Progress<'_>) -> Result<Trace, Error> {
        self.load_part(&self.plan.processes, |_| true, true, &mut self.start(progress))
    }

    /// The trace as one or more parts: one for each rank, and few for all other processes. They
    /// share the axis and the objects' numbers. Each has the recordings and the telemetry of its
    /// rank. The last also has those of ranks without a process, the hosts, and the problems of the
    /// files as a whole.
    pub fn parts<'a>(
        &'a self,
        progress: Progress<'a>,
    ) -> impl Iterator<Item = Result<Trace, Error>> + 'a {
        let mut loading = self.start(progress);
        let mut rest = Some(self.plan.processes.as_slice());
        std::iter::from_fn(move || {
            let all = rest.take()?;
            let mut bytes = 0;
            let belongs = |next: &&Planned| {
                bytes += next.bytes();
                next.process.rank == all[0].process.rank
                    && (bytes <= PART_BYTES || next.process.rank.is_some())
            };
            let (part, later) =
                all.split_at(all.iter().take_while(belongs).count().max(1).min(all.len()));
            rest = Some(later).filter(|later| !later.is_empty());
            let has_rank = |processes: &[Planned], rank| {
                processes.binary_search_by_key(&rank, |it| it.process.rank).is_ok()
            };
            let is_own = |rank| {
                has_rank(part, rank) || (later.is_empty() && !has_rank(&self.plan.processes, rank))
            };
            Some(self.load_part(part, is_own, later.is_empty(), &mut loading))
        })
    }

    fn start<'a>(&self, progress: Progress<'a>) -> Loading<'a> {
        let total = self.bytes();
        Loading { numbering: Numbering::default(), spill: self.spill, done: 0, total, progress }
    }

    fn load_part(
        &self,
        part: &[Planned],
        has_rank: impl Fn(Option<u32>) -> bool,
        last: bool,
        loading: &mut Loading,
    ) -> Result<Trace, Error> {
        if !self.spill {
            limits::check_memory(part.iter().map(Planned::bytes).sum(), &self.paths)?;
        }
        let mut trace = Trace { wall_origin: self.plan.wall_origin, ..Trace::default() };
        for planned in part {
            let id = ProcessId(trace.processes.len() as u32);
            trace.processes.push(crate::Process { id, ..planned.process.clone() });
            image::load_process(&mut trace, planned, loading)?;
        }
        let recorders = self.plan.recorders.iter().zip(&self.plan.recordings);
        let (recorders, recordings): (Vec<_>, Vec<_>) =
            recorders.filter(|it| has_rank(it.1.rank)).unzip();
        image::load_telemetry(&mut trace, &recorders);
        trace.recordings = recordings.into_iter().cloned().collect();
        if last {
            trace.hosts.clone_from(&self.plan.hosts);
            trace.problems.extend(self.plan.problems.iter().cloned());
        }
        finish(&mut trace);
        Ok(trace)
    }
}

fn finish(trace: &mut Trace) {
    let spans = trace.processes.iter().map(|process| process.span);
    trace.span = spans.reduce(Span::hull).unwrap_or_default();
    trace.notes.sort_by_key(|note| note.at);
    Problem::tidy(&mut trace.problems);
    trace.allocations.sort_by_key(|allocation| allocation.object);
    trace.store.shared = SharedMemory::new(&trace.allocations);
    let mut firsts = FxHashMap::default();
    for entry in &mut trace.entries {
        entry.first_of_name = *firsts.entry(entry.name.clone()).or_insert(entry.id);
    }
}
