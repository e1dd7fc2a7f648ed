//! Pauses and resumes running recordings, through a word in the header of each part.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clscope_format::TraceFile;
use clscope_format::chunk::{Layout, PAUSE_OFFSET};
use clscope_format::host::process_status;
use clscope_format::names::{parts_of, trace_of};

use crate::parts;

/// `target` is a trace, or a process id that stands for its descendants too.
pub fn set_paused(target: &Path, paused: bool) -> Result<()> {
    let family = target.to_str().and_then(|text| text.parse().ok()).map(family).unwrap_or_default();
    let folders =
        [parts_of(target), target.into()].into_iter().chain(family.iter().flat_map(owned_folders));
    let folders: Vec<_> =
        folders.filter(|folder| parts::is_in_use(&folder.join(parts::LOCK))).collect();
    for folder in &folders {
        parts::set_paused(folder, paused).with_context(|| format!("cannot write to {folder:?}"))?;
    }

    let by_name = [parts::list(&parts_of(target)), parts::list(target), vec![target.into()]];
    let files: BTreeSet<_> =
        by_name.into_iter().chain(family.iter().map(mapped_files)).flatten().collect();
    let is_part =
        |file: &PathBuf| TraceFile::open(file).is_ok_and(|file| file.layout() == Layout::Part);
    let running: Vec<_> =
        files.into_iter().filter(|file| is_part(file) && parts::is_in_use(file)).collect();
    ensure!(!folders.is_empty() || !running.is_empty(), "{target:?} is not being recorded");
    for path in &running {
        let word = u32::from(paused).to_le_bytes();
        let written = File::options()
            .write(true)
            .open(path)
            .and_then(|file| file.write_all_at(&word, PAUSE_OFFSET as u64));
        written.with_context(|| format!("cannot write {path:?}"))?;
    }
    Ok(())
}

/// A process and its descendants.
fn family(root: u64) -> Vec<u64> {
    const PARENT: usize = 4;
    let parent = |pid: &u64| process_status(&pid.to_string(), PARENT).filter(|parent| *parent != 0);
    let all = parts::entries("/proc".as_ref())
        .into_iter()
        .filter_map(|entry| entry.file_name()?.to_str()?.parse().ok());
    all.filter(|pid| std::iter::successors(Some(*pid), parent).any(|ancestor| ancestor == root))
        .collect()
}

/// The folders of parts whose lock a process has open, as `record` does.
fn owned_folders(pid: &u64) -> Vec<PathBuf> {
    let open = parts::entries(format!("/proc/{pid}/fd").as_ref())
        .into_iter()
        .filter_map(|link| fs::read_link(link).ok());
    let folders = open
        .filter(|file| file.ends_with(parts::LOCK))
        .filter_map(|file| Some(file.parent()?.to_path_buf()));
    folders.filter(|folder| trace_of(folder).is_some()).collect()
}

/// The files that a process has mapped for writing.
fn mapped_files(pid: &u64) -> Vec<PathBuf> {
    let maps = fs::read(format!("/proc/{pid}/maps")).unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    maps.lines()
        .filter(|line| line.contains(" rw-s "))
        .filter_map(|line| Some(line[line.find('/')?..].into()))
        .collect()
}
