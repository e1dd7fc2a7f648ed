//! Keeps a new trace from replacing another.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use clscope_format::host::Rank;
use clscope_format::names::{parts_of, suffixed, with_field};

/// Keeps the ranks of a job from replacing each other's files.
pub fn apart_by_rank(pattern: &Path, rank: Option<Rank>) -> PathBuf {
    let is_apart =
        pattern.as_os_str().as_bytes().windows(2).any(|field| field == b"%r" || field == b"%p");
    if rank.is_some_and(|rank| rank.of > Some(1)) && !is_apart {
        with_field(pattern, "%r")
    } else {
        pattern.into()
    }
}

/// Makes an earlier recording `TRACE.old`, with any parts that it left unpacked.
pub fn retire(trace: &Path, parts: Option<&Path>) -> io::Result<()> {
    if trace.symlink_metadata().is_err() && parts.is_none() {
        return Ok(());
    }
    let absent_is_fine = |result: io::Result<()>| {
        result
            .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
    };
    let old = suffixed(trace, "old");
    absent_is_fine(fs::remove_dir_all(parts_of(&old)))?;
    absent_is_fine(fs::remove_file(&old))?;
    absent_is_fine(fs::rename(trace, &old))?;
    parts.map_or(Ok(()), |parts| fs::rename(parts, parts_of(&old)))
}
