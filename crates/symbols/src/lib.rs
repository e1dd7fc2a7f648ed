//! Turns recorded return addresses into functions, files and lines.
//!
//! This runs at the end of `record`, while the program's files are still at hand, so that the trace
//! can be read on a machine that lacks them.

mod binary;
mod stacks;

use std::collections::HashMap;

use clscope_format::chunk::SYMBOL_STREAM;
use clscope_format::{MAX_TEXT, PackedChunk, Record, StreamBuilder, TraceFile};

use binary::Binary;
use stacks::Stacks;

/// The symbol records for the call stacks in `file`, as chunks to pack beside the file's own.
///
/// An address that no file on this machine explains gets no record, and neither does a process that
/// has symbols already.
pub fn resolve(file: &TraceFile) -> Vec<PackedChunk> {
    let Ok(mut reader) = file.reader() else { return Vec::new() };
    let mut binaries = HashMap::new();
    let mut packed = Vec::new();
    for chunks in file.chunks().chunk_by(|a, b| a.process() == b.process()) {
        if chunks.iter().any(|chunk| chunk.header.stream == SYMBOL_STREAM) {
            continue;
        }
        let stacks = Stacks::read(&mut reader, chunks);
        let mut stream = None;
        for (address, module) in stacks.addresses() {
            let binary =
                binaries.entry(module.path.clone()).or_insert_with(|| Binary::open(&module.path));
            let Some(binary) = binary else { continue };
            // A return address may already belong to the next line, or to the next function.
            for frame in binary.frames(address.wrapping_sub(module.bias).wrapping_sub(1)) {
                let stream = stream
                    .get_or_insert_with(|| StreamBuilder::new(chunks[0].process(), SYMBOL_STREAM));
                stream.record(&Record::Symbol {
                    address,
                    function: cut(&frame.function),
                    file: cut(&frame.file),
                    line: frame.line,
                });
            }
        }
        packed.extend(stream.into_iter().flat_map(StreamBuilder::finish));
    }
    packed
}

/// The names of C++ templates can be longer than a chunk.
fn cut(text: &str) -> &[u8] {
    let end = (0..=text.len().min(MAX_TEXT)).rfind(|end| text.is_char_boundary(*end));
    &text.as_bytes()[..end.unwrap_or(0)]
}
