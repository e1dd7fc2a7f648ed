//! A run of records that one thread at a time appends to.

use clscope_format::{Deltas, Encoder, Fact, Object, Record, Room, Window};

use super::Part;
use super::open_chunk::{OpenChunk, OpenHeader};

/// After a failed write, at most this many records are dropped before the disk is tried again.
const MAX_BACKOFF: u32 = 1 << 14;

pub struct Stream {
    chunk: Option<OpenChunk>,
    /// The committed bytes of the chunk.
    length: usize,
    deltas: Deltas,
    part: &'static Part,
    id: u32,
    sequence: u64,
    thread: Option<(u32, Vec<u8>)>,
    failures: u32,
}

impl Stream {
    pub fn new(part: &'static Part, id: u32, chunk: Option<OpenChunk>) -> Self {
        Self {
            chunk,
            length: 0,
            deltas: Deltas::default(),
            part,
            id,
            sequence: 0,
            thread: None,
            failures: 0,
        }
    }

    /// Hands the stream to a thread.
    pub fn adopt(&mut self, (tid, name): (u32, Vec<u8>)) {
        self.thread = None;
        self.record(&Record::Thread { tid, name: &name });
        self.thread = Some((tid, name));
    }

    /// Commits the one record that `encode` writes, or counts it as lost. `encode` may run twice.
    pub fn write(&mut self, encode: impl Fn(&mut Encoder<'_>, &mut Deltas)) {
        let mut fresh = false;
        while !self.append(|rest| Some(rest), &encode) {
            if fresh || !self.make_room() {
                return self.part.count_lost();
            }
            fresh = true;
        }
    }

    /// The quick way, which gives up on a long record and near the end of a chunk.
    #[inline(always)]
    pub fn try_write(
        &mut self,
        encode: impl FnOnce(&mut Encoder<'_, Window>, &mut Deltas),
    ) -> bool {
        self.append(<[u8]>::first_chunk_mut, encode)
    }

    pub fn record(&mut self, record: &Record<'_>) {
        self.write(|encoder, deltas| encoder.record(record, deltas));
    }

    pub fn fact(&mut self, object: Object, device: u64, key: u32, bytes: &[u8]) {
        Fact::pieces(object, device, key, bytes).for_each(|fact| self.record(&Record::Fact(fact)));
    }

    /// There is none until a chunk could be made.
    pub fn header(&self) -> Option<OpenHeader> {
        self.chunk.as_ref().map(|chunk| chunk.header)
    }

    /// `choose` takes the record's room from the rest of the chunk.
    #[inline(always)]
    fn append<R: Room + ?Sized>(
        &mut self,
        choose: impl FnOnce(&mut [u8]) -> Option<&mut R>,
        encode: impl FnOnce(&mut Encoder<'_, R>, &mut Deltas),
    ) -> bool {
        let Some(chunk) = &mut self.chunk else { return false };
        let Some(room) = chunk.records().get_mut(self.length..).and_then(choose) else {
            return false;
        };
        let (mut encoder, mut deltas) = (Encoder::new(room), self.deltas);
        encode(&mut encoder, &mut deltas);
        let Some(size) = encoder.finish() else { return false };
        (self.length, self.deltas) = (self.length + size, deltas);
        chunk.commit(self.length);
        true
    }

    #[cold]
    fn make_room(&mut self) -> bool {
        self.failures = self.failures.wrapping_add(1);
        let due = self.failures.is_power_of_two() || self.failures.is_multiple_of(MAX_BACKOFF);
        if !due || self.next_chunk().is_none() {
            return false;
        }
        (self.length, self.deltas, self.failures) = (0, Deltas::default(), 0);
        if let Some((tid, name)) = self.thread.clone() {
            self.append(
                |rest| Some(rest),
                |encoder, deltas| encoder.record(&Record::Thread { tid, name: &name }, deltas),
            );
        }
        true
    }

    fn next_chunk(&mut self) -> Option<()> {
        match &mut self.chunk {
            Some(chunk) => {
                self.part.seal(self.id, self.sequence, chunk.records(), self.length)?;
                self.sequence += 1;
                chunk.restart(self.sequence);
            }
            None => self.chunk = Some(self.part.open_chunk(self.id)?),
        }
        Some(())
    }
}
