//! The file, and which of its slots are taken.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::ptr::NonNull;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use clscope_format::chunk::{Codec, Header, Layout, PAUSE_OFFSET, PROCESS_STREAM};
use clscope_format::{host, names};

use super::open_chunk::OpenChunk;
use crate::os::file::OutputFile;
use crate::os::say;
use crate::shared::lock;

/// A multiple of every page size.
const SLOT: usize = 64 << 10;
/// Where a whole slot does not fit, this much can still say who ran and count what was lost.
const SMALLEST_PART: usize = 1 << 10;

pub struct Part {
    file: OutputFile,
    process: u64,
    slots: Mutex<Slots>,
    lost: &'static AtomicU64,
    /// Not 0 while the user wants recording paused. Other processes write it.
    pub pause: &'static AtomicU32,
}

struct Slots {
    end: u64,
    /// Slots that could not be written, and can be tried again.
    spare: Vec<u64>,
    /// Under `--ring`: the slots that may be overwritten, oldest first, and how many to keep.
    ring: Option<(VecDeque<u64>, usize)>,
}

impl Part {
    /// Makes the file, under a name close to `path` that is not taken, and its first chunk.
    pub fn create(path: &Path, ring_bytes: Option<u64>) -> io::Result<(Self, OpenChunk)> {
        let file = create_unique(path)?;
        let process = host::new_process_id();
        let file_header = Layout::Part.file_header();
        let map = |size| {
            map_chunk(
                &file,
                0,
                size,
                &file_header,
                Header::new(Codec::Open, process, PROCESS_STREAM, 0),
            )
        };
        let (start, chunk) = map(SLOT).or_else(|_| map(SMALLEST_PART)).inspect_err(|_| {
            std::fs::remove_file(file.path()).ok();
        })?;
        // SAFETY: the word lies in the file's header, which is mapped for good.
        let pause = unsafe { start.add(PAUSE_OFFSET).cast().as_ref() };
        let ring = ring_bytes.map(|bytes| (VecDeque::new(), bytes as usize / SLOT));
        let slots = Mutex::new(Slots { end: SLOT as u64, spare: Vec::new(), ring });
        Ok((Self { file, process, slots, lost: chunk.header.lost(), pause }, chunk))
    }

    pub fn open_chunk(&self, stream: u32) -> Option<OpenChunk> {
        let header = Header::new(Codec::Open, self.process, stream, 0);
        self.fill_slot(false, |offset| map_chunk(&self.file, offset, SLOT, &[], header))
            .map(|(_, chunk)| chunk)
    }

    /// Keeps a copy of the first `length` bytes of `records`, which is a chunk's whole room.
    pub fn seal(
        &self,
        stream: u32,
        sequence: u64,
        records: &mut [u8],
        length: usize,
    ) -> Option<()> {
        let header = Header::new(Codec::Plain, self.process, stream, sequence);
        let header =
            Header { length: length as u32, ..header }.sealed(Codec::Plain, &records[..length]);
        // A reader takes anything but zeros between chunks for damage.
        records[length..].fill(0);
        self.fill_slot(stream != PROCESS_STREAM, |offset| {
            self.file.write(offset, [&header.to_bytes(), records])
        })
    }

    pub fn count_lost(&self) {
        self.lost.fetch_add(1, Relaxed);
    }

    fn fill_slot<T>(&self, expires: bool, fill: impl FnOnce(u64) -> io::Result<T>) -> Option<T> {
        let offset = lock(&self.slots).take(expires);
        let filled = fill(offset);
        let mut slots = lock(&self.slots);
        match (&filled, &mut slots.ring) {
            (Err(_), _) => slots.spare.push(offset),
            (Ok(_), Some((ring, _))) if expires => ring.push_back(offset),
            _ => {}
        }
        drop(slots);
        let path = self.file.path();
        filled.inspect_err(|error| say(format_args!("cannot write {path:?}: {error}. The program goes on, and the trace counts the records that are lost"))).ok()
    }
}

impl Slots {
    fn take(&mut self, expires: bool) -> u64 {
        let full_ring = self.ring.as_mut().filter(|(ring, size)| expires && ring.len() >= *size);
        self.spare.pop().or_else(|| full_ring?.0.pop_front()).unwrap_or_else(|| {
            self.end += SLOT as u64;
            self.end - SLOT as u64
        })
    }
}

/// Maps `size` bytes that hold `prefix` and then an empty chunk.
fn map_chunk(
    file: &OutputFile,
    offset: u64,
    size: usize,
    prefix: &[u8],
    header: Header,
) -> io::Result<(NonNull<u8>, OpenChunk)> {
    let capacity = size - prefix.len() - Header::SIZE;
    let mut bytes = [prefix, &Header { span: capacity as u32, ..header }.to_bytes()].concat();
    bytes.resize(size, 0);
    let start = file.map(offset, &bytes)?;
    // SAFETY: the mapping is new, and is never undone.
    Ok((start, unsafe { OpenChunk::new(start.add(prefix.len()), capacity) }))
}

fn create_unique(path: &Path) -> io::Result<OutputFile> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    let pid = std::process::id();
    let others = (0..).map(|attempt| match attempt {
        0 => names::with_field(path, &pid.to_string()),
        _ => names::with_field(path, &format!("{pid}.{attempt}")),
    });
    let mut tried = std::iter::once(path.into()).chain(others).map(|it| OutputFile::create(&it));
    let is_taken = |error: &io::Error| error.kind() == ErrorKind::AlreadyExists;
    tried.find(|made| !made.as_ref().is_err_and(is_taken)).expect("the names never run out")
}
