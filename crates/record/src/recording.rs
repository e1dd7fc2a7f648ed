//! One run of `clscope record`, from starting the program to the packed file.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

use anyhow::{Context, Result, ensure};
use clscope_format::chunk::PROCESS_STREAM;
use clscope_format::host::{self, Rank};
use clscope_format::settings::Settings;
use clscope_format::{
    FileError, Note, NoteKind, Object, PackedChunk, Record, StreamBuilder, Ticks, TraceFile, key,
    names,
};

use crate::child::HeldSignals;
use crate::parts::{self, Parts};
use crate::{environment, library_path, output, pack, wall_clock};

pub struct Recording {
    child: Child,
    trace: PathBuf,
    parts: Parts,
    stream: StreamBuilder,
    notices: Vec<String>,
    signals: HeldSignals,
}

/// A recording whose program has ended.
pub struct Ended {
    recording: Recording,
    status: ExitStatus,
}

pub struct Packed {
    /// What to open: the trace, or its parts if it could not be written.
    pub path: PathBuf,
    /// The program's status, as a shell gives it.
    pub status: u8,
    /// What the user must be told, even under `--quiet`.
    pub notices: Vec<String>,
    /// Lets the caller print its summary before a signal can end it.
    _signals: HeldSignals,
}

impl Recording {
    /// Starts the program. If that fails, the error is a `StartError` and no file has changed.
    pub fn start(command: &[OsString], pattern: &Path, settings: &Settings) -> Result<Self> {
        let (program, args) = command.split_first().context("there is no command to record")?;
        let (library, rank, mut notices) = (library_path()?, Rank::from_environment(), Vec::new());
        let mut pattern = output::apart_by_rank(pattern, rank);
        let name = |pattern: &Path, pid| {
            std::path::absolute(names::expand(pattern, pid, program.as_ref(), rank))
        };
        // The program's id is not known yet, so a `%p` in the name of the parts is our own.
        let mut trace = name(&pattern, std::process::id()).context("the output has no name")?;
        let is_file = trace
            .metadata()
            .map_or(!pattern.as_os_str().as_bytes().ends_with(b"/"), |metadata| metadata.is_file());
        ensure!(is_file, "cannot record to {trace:?}: it is not a regular file");

        let signals = HeldSignals::new();
        let mut parts = Parts::beside(&trace);
        if parts.as_ref().is_err_and(|error| error.kind() == ErrorKind::ResourceBusy) {
            pattern = names::with_field(&pattern, &std::process::id().to_string());
            let taken = std::mem::replace(&mut trace, name(&pattern, std::process::id())?);
            notices.push(format!(
                "{:?} is in use, so the trace is {trace:?}",
                names::parts_of(&taken)
            ));
            parts = Parts::beside(&trace);
        }
        let parts = parts.or_else(|error| {
            let parts = Parts::temporary().with_context(|| {
                format!("cannot write {trace:?} ({error}), nor a temporary folder")
            })?;
            pattern = parts.folder.with_extension("clscope");
            notices
                .push(format!("cannot write {trace:?}: {error}. The trace is {pattern:?} instead"));
            anyhow::Ok(parts)
        })?;

        parts::set_paused(&parts.folder, settings.paused)
            .with_context(|| format!("cannot write to {:?}", parts.folder))?;

        let mut stream = StreamBuilder::new(host::new_process_id(), PROCESS_STREAM);
        let epoch = anchor(&mut stream);
        let mut process = Command::new(program);
        environment::apply(process.args(args), &library, &parts.folder, settings, epoch.0);
        let child =
            signals.spawn(&mut process).inspect_err(|_| parts.abandon(&names::parts_of(&trace)))?;

        let mut trace = name(&pattern, child.id()).unwrap_or(trace);
        if let Err(error) = output::retire(&trace, parts.earlier.as_deref()) {
            let kept = std::mem::take(&mut trace);
            trace = names::with_field(&kept, &child.id().to_string());
            notices.push(format!(
                "cannot rename the earlier {kept:?}: {error}. The trace is {trace:?} instead"
            ));
        }
        let line =
            command.iter().flat_map(|word| word.as_bytes().iter().copied().chain([0])).collect();
        let own = [
            (key::COMMAND, line),
            (key::SETTINGS, settings.to_fact()),
            (key::RECORDED_PID, number(child.id().into())),
        ];
        host::facts(rank)
            .chain(own)
            .chain(wall_clock::error_ns(rank).map(|ns| (key::WALL_ERROR, number(ns))))
            .for_each(|(key, value)| stream.fact(Object::PROCESS, 0, key, &value));
        Ok(Self { child, trace, parts, stream, notices, signals })
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn wait(mut self) -> Result<Ended> {
        let status = self.signals.wait(&mut self.child).context("cannot wait for the program")?;
        self.stream.fact(Object::PROCESS, 0, key::WAIT_STATUS, &number(status.into_raw() as u64));
        let at = anchor(&mut self.stream);
        self.stream.record(&Record::Note(Note {
            kind: NoteKind::EXIT,
            at,
            values: [0; 2],
            text: b"",
        }));
        Ok(Ended { recording: self, status })
    }
}

impl Ended {
    /// The stream of `record` itself, for what it measured from outside.
    pub fn stream(&mut self) -> &mut StreamBuilder {
        &mut self.recording.stream
    }

    /// Packs the parts of the processes that have ended, and what `annotate` adds to each.
    pub fn pack(
        self,
        annotate: impl Fn(&TraceFile) -> Vec<PackedChunk>,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Packed {
        let Recording { trace, parts, stream, mut notices, signals, .. } = self.recording;
        let removed = parts.was_removed();
        if removed {
            notices.push(format!("{:?} was removed while the program ran, and what had been recorded there is lost. Record to another folder with -o", parts.folder));
        }
        let mut files = Vec::new();
        for path in parts::list(&parts.folder) {
            if parts::is_in_use(&path) {
                notices.push(format!(
                    "a child of the program is still running, and goes on recording to {path:?}"
                ));
                continue;
            }
            match TraceFile::open(&path) {
                Ok(file) => files.push(file),
                // Its process was killed before it could record anything.
                Err(FileError::Empty(_)) => _ = std::fs::remove_file(&path),
                Err(error) => notices.push(format!("{error}. It stays there, unpacked")),
            }
        }
        let extra: Vec<_> =
            stream.finish().into_iter().chain(files.iter().flat_map(annotate)).collect();
        trace.parent().map(std::fs::create_dir_all);
        let path = match pack::pack(&files, &extra, removed, &trace, progress) {
            Ok(()) => {
                files.iter().for_each(|file| _ = std::fs::remove_file(file.path()));
                trace
            }
            Err(error) => {
                pack::pack(
                    &[],
                    &extra,
                    removed,
                    &parts.folder.join("record.clscope"),
                    &mut |_, _| {},
                )
                .ok();
                notices.push(format!("cannot write {trace:?}: {error}. What was recorded is in {:?}, which opens as it is", parts.folder));
                parts.folder.clone()
            }
        };
        parts.remove();
        let status = self
            .status
            .code()
            .or(self.status.signal().map(|signal| 128 + signal))
            .unwrap_or_default() as u8;
        Packed { path, status, notices, _signals: signals }
    }
}

fn number(value: u64) -> Vec<u8> {
    value.to_le_bytes().into()
}

/// The ticks of `record` are nanoseconds of the raw clock.
fn anchor(stream: &mut StreamBuilder) -> Ticks {
    let [raw_ns, wall_ns] =
        [libc::CLOCK_MONOTONIC_RAW, libc::CLOCK_REALTIME].map(host::nanoseconds);
    stream.record(&Record::Clock { ticks: Ticks(raw_ns), raw_ns, wall_ns });
    Ticks(raw_ns)
}
