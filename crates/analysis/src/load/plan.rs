//! Which processes the files hold, in which order they are shown, and how each ended.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use clscope_format::{Object, ObjectKind, key};

use super::header::Header;
use super::{File, Options, axis, limits};
use crate::decode::Place;
use crate::{Ending, Error, Host, HostTime, Problem, Process, ProcessId, Recording, Span};

pub(super) struct Plan {
    pub processes: Vec<Planned>,
    pub recorders: Vec<Header>,
    pub recordings: Vec<Recording>,
    pub hosts: Vec<Host>,
    pub wall_origin: Option<i64>,
    pub problems: Vec<Problem>,
}

pub(super) struct Planned {
    /// As far as it is known before its calls are read.
    pub process: Process,
    /// More than one where it called exec.
    pub images: Vec<Header>,
}

impl Planned {
    pub fn bytes(&self) -> u64 {
        let places = self.images.iter().flat_map(|image| &image.places);
        places.map(|place| u64::from(place.chunk().header.length)).sum()
    }
}

impl Plan {
    pub fn new(
        files: &[Arc<File>],
        mut problems: Vec<Problem>,
        has_folder: bool,
        options: &Options,
    ) -> Result<Self, Error> {
        let mut images = read_headers(files)?;
        let (hosts, wall_origin) = axis::align(&mut images, options)?;
        problems.extend(damaged_files(files, &images));
        problems.extend(missing_ranks(&images, has_folder));
        problems.extend(mixed_jobs(&images));
        let left_out = images.iter().flat_map(|it| it.facts.texts(Object::PROCESS, key::LEFT_OUT));
        problems.extend(left_out.map(|why| Problem::Unreadable { why }));
        images.sort_by_key(|image| (image.rank(), image.start.saturating_add(image.shift)));
        let (recorders, images): (Vec<_>, _) = images.into_iter().partition(Header::is_recorder);

        let statuses: BTreeMap<_, _> =
            recorders.iter().map(|it| (identity(it), ending(it))).collect();
        let processes = (1..).zip(exec_chains(images)).map(|(number, images)| {
            let status = statuses.get(&identity(&images[0])).copied().flatten();
            Planned { process: describe(number, &images, status), images }
        });
        let processes: Vec<_> = processes.collect();
        let traced: BTreeSet<_> = processes.iter().map(|it| identity(&it.images[0])).collect();
        let recordings = recorders.iter().map(|it| recording(it, traced.contains(&identity(it))));
        let recordings = recordings.collect();
        Ok(Self { processes, recorders, recordings, hosts, wall_origin, problems })
    }

    pub fn is_running(&self) -> bool {
        self.processes.iter().any(|planned| planned.process.ending == Ending::Running)
    }
}

/// A chunk that several files have counts once, and the longest copy wins.
fn read_headers(files: &[Arc<File>]) -> Result<Vec<Header>, Error> {
    let mut processes: BTreeMap<u64, Vec<Place>> = BTreeMap::new();
    for file in files {
        for (index, chunk) in (0..).zip(file.index.chunks()) {
            processes.entry(chunk.process()).or_default().push(Place { file: file.clone(), index });
            limits::PROCESSES.check(processes.len(), &file.path)?;
        }
    }
    let order = |place: &Place| (place.chunk().header.stream, place.chunk().header.sequence);
    let headers = processes.into_values().map(|mut places| {
        places.sort_by_key(|place| (order(place), Reverse(place.chunk().header.length)));
        places.dedup_by_key(|place| order(place));
        Header::read(places)
    });
    headers.collect()
}

fn damaged_files(files: &[Arc<File>], images: &[Header]) -> Vec<Problem> {
    // Of a file with several ranks, it is not known whose chunks are gone.
    let mut ranks = BTreeMap::new();
    for (file, rank) in images.iter().filter_map(|it| Some((&it.places[0].file, it.rank()?))) {
        ranks.entry(&file.path).or_insert(Some(rank)).take_if(|first| *first != rank);
    }
    (files.iter().filter(|file| !file.index.is_intact()))
        .map(|file| Problem::Damaged {
            path: file.path.clone(),
            rank: ranks.get(&file.path).copied().flatten(),
        })
        .collect()
}

/// One rank's file alone is a whole trace. A folder, or several ranks, stand for the job.
fn missing_ranks(images: &[Header], has_folder: bool) -> Vec<Problem> {
    let present: BTreeSet<u32> = images.iter().filter_map(Header::rank).collect();
    if present.len() < if has_folder { 1 } else { 2 } {
        return Vec::new();
    }
    let size = images.iter().filter_map(|image| image.int(key::RANKS)?.try_into().ok()).max();
    let mut first = 0;
    let gaps = present.into_iter().chain(size).filter_map(|rank: u32| {
        let gap = (first < rank).then(|| Problem::MissingRanks { first, last: rank - 1 });
        first = first.max(rank.saturating_add(1));
        gap
    });
    gaps.collect()
}

/// A job that is run again with fewer ranks replaces only some of the files in its folder.
fn mixed_jobs(images: &[Header]) -> Option<Problem> {
    let mut jobs: BTreeMap<u64, BTreeSet<u32>> = BTreeMap::new();
    for (size, rank) in images.iter().filter_map(|it| it.int(key::RANKS).zip(it.rank())) {
        jobs.entry(size).or_default().insert(rank);
    }
    let (least, most) = (*jobs.keys().next()?, *jobs.keys().next_back()?);
    let are_whole = jobs.iter().all(|(size, ranks)| ranks.len() as u64 >= *size);
    (least != most && !are_whole).then_some(Problem::MixedJobs { least, most })
}

fn exec_chains(images: Vec<Header>) -> Vec<Vec<Header>> {
    let mut chains: Vec<Vec<Header>> = Vec::new();
    let mut open: BTreeMap<_, usize> = BTreeMap::new();
    for image in images {
        let birth = image.int(key::STARTED);
        let key = (image.host(), image.text(key::BOOT_ID), image.pid(), birth);
        let index = open.remove(&key).unwrap_or(chains.len());
        if birth.is_some() && !image.exited {
            open.insert(key, index);
        }
        chains.resize_with(chains.len().max(index + 1), Vec::new);
        chains[index].push(image);
    }
    chains
}

/// What ties a process to the `record` that started it.
fn identity(image: &Header) -> impl Ord + use<> {
    (image.places[0].file.recording.clone(), image.host(), image.rank(), image.pid())
}

fn ending(recorder: &Header) -> Option<Ending> {
    recorder.int(key::WAIT_STATUS).map(|status| match status as i32 {
        status if libc::WIFSIGNALED(status) => Ending::Signal(libc::WTERMSIG(status)),
        status => Ending::Exited(Some(libc::WEXITSTATUS(status))),
    })
}

fn recording(recorder: &Header, traced: bool) -> Recording {
    Recording {
        pid: recorder.pid(),
        traced,
        host: recorder.host(),
        rank: recorder.rank(),
        command: recorder.command(),
        settings: recorder.settings.clone(),
        ending: ending(recorder),
    }
}

fn describe(number: u64, images: &[Header], status: Option<Ending>) -> Process {
    let (first, last) = (&images[0], &images[images.len() - 1]);
    let lost =
        images.iter().filter_map(|it| it.places.iter().map(|it| it.chunk().header.lost).max());
    let start = HostTime(first.start.saturating_add(first.shift)).clamp(HostTime(0), HostTime::MAX);
    Process {
        id: ProcessId(0),
        object: Object::new(ObjectKind::Process, number),
        pid: last.pid(),
        host: last.host(),
        rank: last.rank(),
        command: last.command(),
        span: Span::at(start),
        ending: match status {
            Some(signal @ Ending::Signal(_)) => signal,
            _ if last.exited => status.unwrap_or(Ending::Exited(None)),
            None if last.is_running() => Ending::Running,
            _ => Ending::Abrupt,
        },
        lost: lost.fold(0, u64::saturating_add),
        settings: last.settings.clone(),
        partial: images.iter().any(|image| crate::model::is_partial(&image.settings)),
        damaged: images.iter().flat_map(|it| &it.places).any(|it| !it.file.index.is_intact()),
        unrecorded: Vec::new(),
        imported: last.text(key::IMPORTED),
    }
}
