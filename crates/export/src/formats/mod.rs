//! One file for each format, with its `FORMAT`. To add one, write its file and name it in the list.
//!
//! A table takes its rows from `rows`, as `jsonl` does. A timeline implements `timeline::Canvas`, as
//! `chrome` does. Filters, compression, threads, the output's name and `--help` then follow.

use std::io;
use std::path::Path;

use crate::blocks::Plan;
use crate::sink::Sink;
use crate::timeline::Ids;

macro_rules! formats {
    ($($format:ident),*) => {
        $(mod $format;)*

        /// The first is the default.
        pub static FORMATS: &[Format] = &[$($format::FORMAT),*];
    };
}

formats!(chrome, perfetto, csv, jsonl);

pub struct Format {
    pub name: &'static str,
    pub about: &'static str,
    /// The first is the usual one.
    pub extensions: &'static [&'static str],
    pub is_text: bool,
    /// A size in bytes, and what to tell the user about an export that passes it.
    pub too_big: Option<(u64, &'static str)>,
    /// What the file starts with. `tail` is what it ends with.
    pub(crate) head: fn() -> String,
    /// Is called for each part of the trace.
    pub(crate) write: fn(&Plan<'_>, &mut Ids, &mut Sink<'_>) -> io::Result<()>,
    pub(crate) tail: &'static str,
}

impl Format {
    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == name)
    }

    /// The format that a file's name asks for, and whether it asks for gzip.
    pub fn of_file(path: &Path) -> (Option<&'static Self>, bool) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let plain = name.strip_suffix(".gz");
        let extension = plain.unwrap_or(&name).rsplit_once('.').map_or("", |parts| parts.1);
        (FORMATS.iter().find(|it| it.extensions.contains(&extension)), plain.is_some())
    }
}
