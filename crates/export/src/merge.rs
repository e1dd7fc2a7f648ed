//! Many traces as one file. Chunks are copied one at a time, and their records stay as they are.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use clscope_analysis::{Facts, Problem};
use clscope_format::chunk::PROCESS_STREAM;
use clscope_format::{
    Chunk, ChunkReader, Compressor, FileError, Object, PackedChunk, Packer, Record, Records,
    StreamBuilder, TraceFile, key,
};

pub struct Merge<'a> {
    pub files: Vec<&'a TraceFile>,
    /// What is known to be wrong with the inputs.
    pub problems: &'a [Problem],
    /// Nanoseconds to add to the times of each named host, on top of what its files already add.
    pub host_offsets: &'a [(String, i64)],
}

/// A chunk, and the place of its file.
type Copy<'a> = (&'a Chunk, usize);

/// What the merge has to add to a process's own stream.
#[derive(Default)]
struct Appendix {
    next_sequence: u64,
    is_damaged: bool,
    wall_offset: Option<i64>,
    left_out: Vec<String>,
}

impl Appendix {
    fn chunks(&self, process: u64) -> Vec<PackedChunk> {
        if !self.is_damaged && self.wall_offset.is_none() && self.left_out.is_empty() {
            return Vec::new();
        }
        let mut stream = StreamBuilder::new(process, PROCESS_STREAM);
        if let Some(offset) = self.wall_offset {
            stream.fact(Object::PROCESS, 0, key::WALL_OFFSET, &offset.to_le_bytes());
        }
        if !self.left_out.is_empty() {
            let texts = self.left_out.join("\0") + "\0";
            stream.fact(Object::PROCESS, 0, key::LEFT_OUT, texts.as_bytes());
        }
        // A gap in the sequence marks this process as damaged, and leaves the others whole.
        let first = self.next_sequence.saturating_add(self.is_damaged.into());
        let mut chunks = stream.finish();
        for chunk in &mut chunks {
            chunk.header.sequence = chunk.header.sequence.saturating_add(first);
        }
        chunks
    }
}

impl Merge<'_> {
    /// Returns all that is wrong with the inputs. The result's readers will name it too.
    /// `progress` is told how many chunks are done, and how many there are.
    pub fn write(
        &self,
        output: impl Write,
        progress: impl Fn(u64, u64),
    ) -> io::Result<Vec<Problem>> {
        let place =
            |(chunk, _): &Copy<'_>| (chunk.process(), chunk.header.stream, chunk.header.sequence);
        let files = self.files.iter().enumerate();
        let mut copies: Vec<Copy<'_>> = files
            .flat_map(|(index, file)| file.chunks().iter().map(move |it| (it, index)))
            .collect();
        copies.sort_by_key(|copy| (place(copy), Reverse(copy.0.header.length)));

        let mut reader = Reader { files: &self.files, open: None };
        let (mut packer, mut compressor) = (Packer::new(output)?, Compressor::default());
        let mut appendices: BTreeMap<u64, Appendix> = BTreeMap::new();
        let (mut problems, mut done) = (self.problems.to_vec(), 0);
        for same in copies.chunk_by(|a, b| place(a) == place(b)) {
            let (longest, first_file) = same[0];
            let appendix = appendices.entry(longest.process()).or_default();
            if longest.header.stream == PROCESS_STREAM {
                appendix.next_sequence = longest.header.sequence.saturating_add(1);
            }
            let repacked = same.iter().find_map(|&(chunk, file)| {
                let repacked = reader.of(file).and_then(|reader| compressor.repack(reader, chunk));
                repacked.ok().filter(|_| chunk.header.length == longest.header.length)
            });
            appendix.is_damaged |=
                repacked.is_none() || !same.iter().any(|copy| self.files[copy.1].is_intact());
            match repacked {
                Some(chunk) => packer.add(&chunk)?,
                None => {
                    let path = self.files[first_file].path().into();
                    problems.push(Problem::Damaged { path, rank: None });
                }
            }
            done += same.len() as u64;
            progress(done, copies.len() as u64);
        }
        Problem::tidy(&mut problems);

        for (process, offset) in self.offsets(&copies, &mut reader) {
            appendices.entry(process).or_default().wall_offset = Some(offset);
        }
        let left_out: Vec<_> = problems.iter().filter_map(left_out).collect();
        match appendices.values_mut().next() {
            Some(first) => first.left_out = left_out,
            None if left_out.is_empty() => {}
            // With no process to carry the list, the file as a whole is marked.
            None => packer.skip(),
        }
        for (process, appendix) in appendices {
            appendix.chunks(process).iter().try_for_each(|chunk| packer.add(chunk))?;
        }
        packer.finish()?;
        Ok(problems)
    }

    /// The processes whose host is to be shifted, each with its new offset.
    fn offsets(&self, copies: &[Copy<'_>], reader: &mut Reader<'_>) -> BTreeMap<u64, i64> {
        if self.host_offsets.is_empty() {
            return BTreeMap::new();
        }
        let mut stored: BTreeMap<u64, (String, i64)> = BTreeMap::new();
        for &(chunk, file) in copies.iter().filter(|copy| copy.0.header.stream == PROCESS_STREAM) {
            let (host, offset) = stored.entry(chunk.process()).or_default();
            let bytes = reader.of(file).and_then(|reader| reader.read(chunk)).unwrap_or_default();
            for record in Records::new(bytes).map_while(Result::ok) {
                let Record::Fact(fact) = record else { continue };
                match (fact.object, fact.key) {
                    (Object::PROCESS, key::HOST) => *host = Facts::as_text(fact.bytes),
                    (Object::PROCESS, key::WALL_OFFSET) => {
                        *offset = Facts::as_int(fact.bytes).unwrap_or(0) as i64;
                    }
                    _ => {}
                }
            }
        }
        let shifted = stored.into_iter().filter_map(|(process, (host, offset))| {
            let asked = self.host_offsets.iter().filter(|asked| asked.0 == host);
            let shift = asked.map(|asked| asked.1).reduce(i64::saturating_add)?;
            Some((process, offset.saturating_add(shift)))
        });
        shifted.collect()
    }
}

/// What the result lacks because of a problem, where its readers could not see that for themselves.
fn left_out(problem: &Problem) -> Option<String> {
    match problem {
        Problem::Unreadable { why } => Some(why.clone()),
        Problem::Damaged { path, rank } => {
            let whose = rank.map(|rank| format!(" (rank {rank})")).unwrap_or_default();
            Some(format!("what was cut or damaged in {path:?}{whose}"))
        }
        // A later merge may yet bring a missing rank.
        _ => None,
    }
}

/// Keeps one file open, however many there are.
struct Reader<'a> {
    files: &'a [&'a TraceFile],
    open: Option<(usize, ChunkReader)>,
}

impl Reader<'_> {
    fn of(&mut self, file: usize) -> Result<&mut ChunkReader, FileError> {
        let open = match self.open.take() {
            Some(open) if open.0 == file => open,
            _ => (file, self.files[file].reader()?),
        };
        Ok(&mut self.open.insert(open).1)
    }
}

#[cfg(test)]
mod tests {
    use clscope_analysis::Trace;
    use clscope_analysis::synthetic::{launches, write};

    use super::*;

    #[test]
    fn stored_offsets_shift_one_host_and_add_up() {
        let folder = tempfile::tempdir().unwrap();
        let path = |step: usize| folder.path().join(step.to_string());
        let ranks = [0, 1].map(|rank| {
            let mut app = launches(100 + rank, 10);
            app.rank(rank, 2, &format!("node{rank}"));
            app
        });
        write(&path(0), ranks).unwrap();
        for (step, offset, expected) in [(1, 5000, 5000), (2, -7000, -2000)] {
            let file = TraceFile::open(&path(step - 1)).unwrap();
            let host_offsets = &[("node1".into(), offset)];
            let merge = Merge { files: vec![&file], problems: &[], host_offsets };
            merge.write(std::fs::File::create(path(step)).unwrap(), |_, _| {}).unwrap();
            let trace = Trace::open(&[path(step)]).unwrap();
            assert_eq!(trace.processes[1].span.start - trace.processes[0].span.start, expected);
            assert!(trace.is_complete());
        }
    }
}
