//! The recorded text of programs.

mod builds;
mod files;
mod signature;
mod tokens;

use std::ops::RangeInclusive;

use clscope_analysis::{EntryId, Object, Trace};
use clscope_format::key;

pub(crate) use builds::{Builds, is_build_failure};
pub use files::{ProgramFile, program_files};
pub(crate) use signature::Use;

/// The source of the program that holds a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelSource {
    pub program: Object,
    /// All of the program. It may hold control characters.
    pub text: String,
    /// The kernel's definition, counted from 1. A kernel that a macro defines may have none.
    pub lines: Option<RangeInclusive<usize>>,
}

/// A program that was linked, or loaded from a cache of binaries, has no source of its own. Its
/// kernel gets the one source in the process that defines the name, if there is exactly one.
pub fn kernel_source(trace: &Trace, entry: EntryId) -> Option<KernelSource> {
    let entry = &trace[entry];
    let read = |program| {
        let text = trace.facts.text(program, key::SOURCE)?;
        let lines = signature::definitions(&text, &entry.name).into_iter().next();
        Some(KernelSource { program, text, lines: lines.map(|definition| definition.lines) })
    };
    entry.program.and_then(read).or_else(|| {
        let programs = trace.facts.objects_of(clscope_analysis::ObjectKind::Program);
        let ours = programs.filter(|program| trace.owner(*program) == Some(entry.process));
        let mut found = ours.filter_map(read).filter(|source| source.lines.is_some());
        found.next().filter(|first| found.all(|other| other.text == first.text))
    })
}

/// What the source says of a kernel's leading arguments. Only its own program is sure to be right.
pub(crate) fn argument_uses(trace: &Trace, entry: EntryId) -> Vec<Use> {
    let entry = &trace[entry];
    let source = entry.program.and_then(|program| trace.facts.text(program, key::SOURCE));
    source.map_or(Vec::new(), |source| signature::uses(&source, &entry.name))
}
