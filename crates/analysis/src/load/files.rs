//! Finds and opens the files that the user's paths stand for.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use clscope_format::chunk::Codec;
use clscope_format::names::{self, parts_of, trace_of};
use clscope_format::{FileError, TraceFile};
use rustc_hash::FxHashMap;
use tempfile::TempPath;

use super::limits;
use crate::{Error, Problem, import};

/// What the Intercept Layer leaves in its dump folder.
const IMPORTED: &str = "clintercept_trace.json";
/// How often a file that is being written is listed again before the chunks that moved are let go.
const ATTEMPTS: usize = 4;

pub(crate) struct File {
    pub index: TraceFile,
    /// As the user knows it. An imported trace is read from elsewhere.
    pub path: PathBuf,
    /// The file that `record` was asked for, which its parts share.
    pub recording: PathBuf,
    /// The chunks that a running process will write over, by their place in `index`.
    pub open_chunks: FxHashMap<u32, Vec<u8>>,
    _temporary: Option<TempPath>,
}

impl File {
    /// A packed file of our own, which goes with this.
    pub(super) fn temporary(path: TempPath) -> Result<Self, Error> {
        let file = Self::open(&path, &path)?;
        Ok(Self { _temporary: Some(path), ..file })
    }

    fn open(path: &Path, recording: &Path) -> Result<Self, Error> {
        let (mut index, converted) = match TraceFile::open(path) {
            Err(foreign @ FileError::Foreign(_)) => {
                let converted = import::convert(path)?.ok_or_else(|| refusal(path, foreign))?;
                (TraceFile::open(&converted)?, Some(converted))
            }
            other => (other?, None),
        };
        limits::check_expansion(&index)?;
        let (mut open_chunks, mut moved) = read_open_chunks(&index)?;
        for _ in 1..ATTEMPTS {
            if moved {
                index = TraceFile::open(index.path())?;
                (open_chunks, moved) = read_open_chunks(&index)?;
            }
        }
        let (path, recording) = (path.into(), recording.into());
        Ok(Self { index, path, recording, open_chunks, _temporary: converted })
    }
}

/// Says what to do about the files that are most often mistaken for a trace.
fn refusal(path: &Path, foreign: FileError) -> Error {
    let mut start = [0; 2];
    let why = match fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)) {
        Ok(()) if start == [0x1f, 0x8b] => "it is compressed; unpack it with gunzip first",
        Ok(()) if matches!(start[0], b'{' | b'[') => {
            "it is not a clscope trace, nor the Intercept Layer's JSON. If it is an export, open \
             the .clscope file that it came from"
        }
        _ => return foreign.into(),
    };
    Error::Import { path: path.into(), why: why.into() }
}

fn read_open_chunks(index: &TraceFile) -> Result<(FxHashMap<u32, Vec<u8>>, bool), FileError> {
    let (mut chunks, mut moved, mut reader) = (FxHashMap::default(), false, None);
    for (place, chunk) in (0..).zip(index.chunks()).filter(|it| it.1.header.codec == Codec::Open) {
        let reader = match &mut reader {
            Some(reader) => reader,
            none => none.insert(index.reader()?),
        };
        match reader.read(chunk) {
            Ok(bytes) => drop(chunks.insert(place, bytes.to_vec())),
            Err(error) => moved |= matches!(error, FileError::Moved(_)),
        }
    }
    Ok((chunks, moved))
}

/// A file that cannot be opened is only a problem, as long as another can be.
pub(super) fn open(paths: &[PathBuf]) -> Result<(Vec<Arc<File>>, Vec<Problem>), Error> {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    for path in paths {
        let found = list(path)?;
        if found.is_empty() {
            return Err(Error::EmptyFolder(if path.is_dir() {
                path.clone()
            } else {
                parts_of(path)
            }));
        }
        for (path, recording) in found {
            match File::open(&path, &recording) {
                Ok(file) => files.push(Arc::new(file)),
                // A process has only just made it.
                Err(Error::File(FileError::Empty(_))) if path != recording => {}
                Err(error) => errors.push(error),
            }
        }
    }
    if files.is_empty() {
        let nothing = || Error::EmptyFolder(paths.first().cloned().unwrap_or_default());
        return Err(errors.into_iter().next().unwrap_or_else(nothing));
    }
    let problems = errors.iter().map(|error| Problem::Unreadable { why: error.to_string() });
    Ok((files, problems.collect()))
}

/// Each file that a path stands for, with the recording that it belongs to.
fn list(path: &Path) -> Result<Vec<(PathBuf, PathBuf)>, FileError> {
    let io = |cause| FileError::Io { path: path.into(), cause };
    let mut found = Vec::new();
    if path.is_dir() {
        let recording = trace_of(path);
        for entry in entries(path).map_err(io)? {
            match trace_of(&entry) {
                Some(recording) if entry.is_dir() => found.extend(list_parts(&recording)),
                _ if is_trace(&entry) => {
                    found.push((entry.clone(), recording.clone().unwrap_or(entry)));
                }
                _ => {}
            }
        }
        let imported = path.join(IMPORTED);
        if found.is_empty() && imported.is_file() {
            found.push((imported.clone(), imported));
        }
        return Ok(found);
    }
    match path.metadata() {
        Ok(_) => found.push((path.into(), path.into())),
        Err(error) if error.kind() == ErrorKind::NotFound && parts_of(path).is_dir() => {}
        Err(error) => return Err(io(error)),
    }
    found.extend(list_parts(path));
    Ok(found)
}

fn list_parts(recording: &Path) -> impl Iterator<Item = (PathBuf, PathBuf)> {
    let parts = entries(&parts_of(recording)).unwrap_or_default().into_iter();
    parts.filter(|part| is_trace(part)).map(|part| (part, recording.into()))
}

fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    entries.sort();
    Ok(entries)
}

fn is_trace(path: &Path) -> bool {
    names::is_trace(path) && !path.is_dir()
}

/// The names, sizes and times of the files, which tell when to look again.
#[derive(PartialEq, Eq)]
pub(super) struct State(Vec<(PathBuf, Option<(u64, SystemTime)>)>);

impl State {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|file| file.0.as_path())
    }

    pub fn of(paths: &[PathBuf]) -> Self {
        let files = paths.iter().flat_map(|path| list(path).unwrap_or_default());
        let states = files.map(|(path, _)| {
            let state = path.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok();
            (path, state)
        });
        Self(states.collect())
    }
}
