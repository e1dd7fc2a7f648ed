//! Where each call's record lies, and the chunks that were read last.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clscope_format::{Call, Chunk, Deltas, Object, ObjectKind, Records};

use crate::load::{File, Reader, SharedMemory};
use crate::{CallId, ProcessId, Thread};

const CACHED_CHUNKS: usize = 16;
const CACHED_CURSORS: usize = 16;

/// What makes the object numbers of one process image unique: the numbers that others have taken.
#[derive(Clone, Debug, Default)]
pub(crate) struct Numbering(pub [u64; ObjectKind::CODES]);

impl Numbering {
    /// The largest number that an object of one process can have. Larger ones are taken for it.
    pub const MAX: u64 = 1 << 38;

    #[inline]
    pub fn global(&self, object: Object) -> Object {
        Object::new(object.kind, self.0[object.kind as usize] + object.number.min(Self::MAX))
    }
}

#[derive(Debug)]
pub(crate) struct Image {
    pub process: ProcessId,
    pub numbering: Numbering,
    /// The numbering of the image after it.
    pub next: Numbering,
}

/// A chunk of one of the files.
#[derive(Clone)]
pub(crate) struct Place {
    pub file: Arc<File>,
    pub index: u32,
}

impl Place {
    pub fn chunk(&self) -> &Chunk {
        &self.file.index.chunks()[self.index as usize]
    }

    fn is(&self, other: &Self) -> bool {
        self.index == other.index && Arc::ptr_eq(&self.file, &other.file)
    }
}

/// The calls of one thread in one chunk.
pub(crate) struct Segment {
    pub first_call: u32,
    pub place: Place,
    pub offset: u32,
    pub deltas: Deltas,
}

impl fmt::Debug for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "calls from {}", self.first_call)
    }
}

/// A place in a segment, from which to read on.
pub(crate) struct Cursor {
    bytes: Arc<[u8]>,
    offset: usize,
    deltas: Deltas,
    /// The call that it reads next, and the index of the first that lies in another segment.
    pub next: CallId,
    pub end: u32,
}

impl Cursor {
    #[inline(always)]
    pub fn read(&mut self) -> Option<Call<'_>> {
        let mut records = Records::resume(self.bytes.get(self.offset..)?, self.deltas);
        let call = match records.next_call() {
            Some(call) => call,
            None => {
                records = up_to_call(records)?;
                records.next_call()?
            }
        };
        let (rest, deltas) = records.suspend();
        (self.offset, self.deltas) = (self.bytes.len() - rest.len(), deltas);
        self.next.index += 1;
        Some(call)
    }

    #[inline]
    pub fn skip_to(&mut self, index: u32) -> Option<()> {
        while self.next.index < index {
            self.read()?;
        }
        Some(())
    }
}

/// Passes over the records before the next call of a known function.
#[inline(never)]
fn up_to_call(mut records: Records<'_>) -> Option<Records<'_>> {
    loop {
        while records.next_times().is_some() {}
        if records.clone().next_call().is_some() {
            return Some(records);
        }
        records.step()?.ok()?;
    }
}

#[derive(Default)]
pub(super) struct Cache {
    reader: Reader,
    chunks: VecDeque<(Place, Arc<[u8]>)>,
    cursors: VecDeque<Cursor>,
}

impl Cache {
    fn bytes(&mut self, place: &Place) -> Option<Arc<[u8]>> {
        if let Some((_, bytes)) = self.chunks.iter().find(|cached| cached.0.is(place)) {
            return Some(bytes.clone());
        }
        let bytes: Arc<[u8]> = place.read(&mut self.reader).ok()?.into();
        self.chunks.truncate(CACHED_CHUNKS - 1);
        self.chunks.push_front((place.clone(), bytes.clone()));
        Some(bytes)
    }

    pub fn with_record<T>(
        &mut self,
        thread: &Thread,
        id: CallId,
        convert: impl FnOnce(&Call<'_>) -> T,
    ) -> Option<T> {
        let mut cursor = self.cursor(thread, id)?;
        let converted = convert(&cursor.read()?);
        self.cursors.truncate(CACHED_CURSORS - 1);
        self.cursors.push_front(cursor);
        Some(converted)
    }

    pub fn cursor(&mut self, thread: &Thread, id: CallId) -> Option<Cursor> {
        let leads_there = |cursor: &Cursor| {
            cursor.next.thread == id.thread && (cursor.next.index..cursor.end).contains(&id.index)
        };
        let known = self.cursors.iter().position(leads_there);
        let mut cursor = match known.and_then(|index| self.cursors.remove(index)) {
            Some(cursor) => cursor,
            None => {
                let segment = &thread.segments[thread.segment_of(id.index)];
                Cursor {
                    bytes: self.bytes(&segment.place)?,
                    offset: segment.offset as usize,
                    deltas: segment.deltas,
                    next: CallId { index: segment.first_call, ..id },
                    end: thread.segment_end(id.index),
                }
            }
        };
        cursor.skip_to(id.index)?;
        Some(cursor)
    }
}

impl Thread {
    fn segment_of(&self, call: u32) -> usize {
        self.segments.partition_point(|segment| segment.first_call <= call) - 1
    }

    /// The first call after this one that lies in another chunk.
    pub(super) fn segment_end(&self, call: u32) -> u32 {
        let next = self.segments.get(self.segment_of(call) + 1);
        next.map_or(self.calls.len() as u32, |next| next.first_call)
    }
}

#[derive(Default)]
pub(crate) struct Store {
    pub images: Vec<Image>,
    pub shared: SharedMemory,
    cache: Mutex<Cache>,
}

impl Store {
    pub fn owner(&self, object: Object) -> Option<ProcessId> {
        let taken = |numbering: &Numbering| numbering.0[object.kind as usize];
        let index = self.images.partition_point(|image| taken(&image.next) < object.number);
        let image = self.images.get(index).filter(|image| taken(&image.numbering) < object.number);
        image.map(|image| image.process)
    }

    pub(super) fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").finish_non_exhaustive()
    }
}
