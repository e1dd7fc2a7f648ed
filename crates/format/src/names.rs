//! The names of a trace and of its parts, on which writers and readers must agree.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use crate::host::{Rank, host_name};

/// The pattern of the output where the user gives none.
pub const DEFAULT_OUTPUT: &str = "%e.clscope";
const EXTENSION: &str = "clscope";
const PARTS: &str = "parts";

pub fn is_trace(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION)
}

pub fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.extend([".".as_ref(), std::ffi::OsStr::new(suffix)]);
    name.into()
}

/// `run.clscope` as `run.FIELD.clscope`.
pub fn with_field(path: &Path, field: &str) -> PathBuf {
    match is_trace(path) {
        true => path.with_extension(format!("{field}.{EXTENSION}")),
        false => suffixed(path, field),
    }
}

/// Where the parts of `trace` lie until they are packed.
pub fn parts_of(trace: &Path) -> PathBuf {
    suffixed(trace, PARTS)
}

/// The inverse of `parts_of`.
pub fn trace_of(parts: &Path) -> Option<PathBuf> {
    (parts.extension()? == PARTS).then(|| parts.with_extension(""))
}

/// Replaces `%p`, `%h`, `%r`, `%e` and `%%`. Outside an MPI job the rank is 0.
pub fn expand(pattern: &Path, pid: u32, program: &Path, rank: Option<Rank>) -> PathBuf {
    let mut path = Vec::new();
    let mut rest = pattern.as_os_str().as_bytes();
    while let [first, tail @ ..] = rest {
        let field = match rest {
            [b'%', b'p', ..] => pid.to_string().into_bytes(),
            [b'%', b'h', ..] => host_name(),
            [b'%', b'r', ..] => rank.map_or(0, |rank| rank.rank).to_string().into_bytes(),
            [b'%', b'e', ..] => {
                program.file_name().map_or(b"program".into(), |name| name.as_bytes().into())
            }
            [b'%', b'%', ..] => vec![b'%'],
            _ => {
                path.push(*first);
                rest = tail;
                continue;
            }
        };
        path.extend(
            field
                .into_iter()
                .map(|byte| if byte == b'/' || byte.is_ascii_control() { b'_' } else { byte }),
        );
        rest = &rest[2..];
    }
    OsString::from_vec(path).into()
}
