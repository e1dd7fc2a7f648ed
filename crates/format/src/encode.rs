//! Writes records into a buffer, without allocating.

use crate::call::Call;
use crate::ids::Handle;
use crate::record::{Record, Times, tag};
use crate::value::{Absent, MAX_TEXT, OBJECT_HEAD, head};
use crate::wire::zigzag;

/// The earlier values of a chunk, from which later records store only their differences.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deltas {
    pub(crate) call_end: u64,
    pub(crate) next_enqueued: u64,
    pub(crate) next_finished: u64,
    pub(crate) stamps: [u64; 4],
}

impl Deltas {
    /// The value from which stamp `index` is stored. START follows the previous END, and END its
    /// own START, because those gaps stay small however long a queue grows.
    #[inline(always)]
    pub(crate) fn stamp_base(&self, index: usize) -> u64 {
        self.stamps[[0, 1, 3, 2][index]]
    }
}

/// Where a record is written. Bytes that do not fit are lost, and only `finish` has to know.
pub trait Room {
    fn put(&mut self, at: usize, bytes: &[u8]);

    /// The bytes in which a whole record can lie.
    fn usable(&mut self) -> &mut [u8];
}

impl Room for [u8] {
    #[inline(always)]
    fn put(&mut self, at: usize, bytes: &[u8]) {
        if let Some(place) = self.get_mut(at..at + bytes.len()) {
            place.copy_from_slice(bytes);
        }
    }

    #[inline(always)]
    fn usable(&mut self) -> &mut [u8] {
        self
    }
}

/// Room for a record of up to half its size. A place beyond that wraps around, so no write of a
/// number needs a check.
pub type Window = [u8; 2 * WINDOW_RECORD];
const WINDOW_RECORD: usize = 256;

impl Room for Window {
    #[inline(always)]
    fn put(&mut self, at: usize, bytes: &[u8]) {
        self[..].put(at % WINDOW_RECORD, bytes);
    }

    #[inline(always)]
    fn usable(&mut self) -> &mut [u8] {
        &mut self[..WINDOW_RECORD]
    }
}

pub struct Encoder<'a, R: Room + ?Sized = [u8]> {
    room: &'a mut R,
    length: usize,
}

impl<'a, R: Room + ?Sized> Encoder<'a, R> {
    /// Starts one record.
    #[inline(always)]
    pub fn new(room: &'a mut R) -> Self {
        Self { room, length: 1 }
    }

    /// Ends the record and gives its size. If it did not fit, the deltas are spoilt.
    #[inline(always)]
    pub fn finish(self) -> Option<usize> {
        let buffer = self.room.usable();
        match self.length - 1 {
            short @ ..0x80 if short < buffer.len() => {
                buffer[0] = short as u8;
                Some(self.length)
            }
            long => widen(buffer, long),
        }
    }

    #[inline(always)]
    pub fn int(&mut self, value: u64) {
        if value < 0x80 {
            self.raw(&[value as u8]);
        } else {
            self.wide(value);
        }
    }

    /// As `int`, for a time. Whether that takes one byte or two cannot be predicted, so no branch
    /// decides it.
    #[inline(always)]
    fn time(&mut self, value: u64) {
        if value < 0x4000 {
            let more = u64::from(value >= 0x80);
            let bytes = ((value + (value & !0x7f)) | more << 7).to_le_bytes();
            self.room.put(self.length, &bytes[..1]);
            self.room.put(self.length + 1, &bytes[1..2]);
            self.length += 1 + more as usize;
        } else {
            self.wide(value);
        }
    }

    #[inline(always)]
    fn wide(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.raw(&[value as u8 | 0x80]);
            value >>= 7;
        }
        self.raw(&[value as u8]);
    }

    #[inline(always)]
    pub fn signed(&mut self, value: i64) {
        self.int(zigzag(value));
    }

    #[inline(always)]
    fn after(&mut self, base: u64, value: u64) {
        self.signed(value.wrapping_sub(base) as i64);
    }

    #[inline(always)]
    fn time_after(&mut self, base: u64, value: u64) {
        self.time(zigzag(value.wrapping_sub(base) as i64));
    }

    #[inline(always)]
    fn raw(&mut self, bytes: &[u8]) {
        self.room.put(self.length, bytes);
        self.length += bytes.len();
    }

    #[inline(always)]
    fn bytes(&mut self, bytes: &[u8]) {
        self.int(bytes.len() as u64);
        self.raw(bytes);
    }

    #[inline(always)]
    pub fn handle(&mut self, handle: Handle) {
        self.int(handle.pack());
    }

    /// A pointer argument with nothing behind it.
    #[inline(always)]
    pub fn absent(&mut self, why: Absent) {
        self.int(why as u64);
    }

    /// Starts a list argument. Exactly `count` integers or handles must follow.
    #[inline(always)]
    pub fn list(&mut self, count: usize, cut: bool) {
        self.int(head(count, cut));
    }

    /// A text, or the bytes of a kernel argument.
    #[inline(always)]
    pub fn text(&mut self, bytes: &[u8]) {
        let kept = &bytes[..bytes.len().min(MAX_TEXT)];
        self.int(head(kept.len(), kept.len() < bytes.len()));
        self.raw(kept);
    }

    /// A kernel argument that is an object, from `Object::pack`.
    #[inline(always)]
    pub fn object_arg(&mut self, packed: u64) {
        self.int(OBJECT_HEAD);
        self.int(packed);
    }

    /// All of a call but its body, for which the caller writes each argument, the return value
    /// and the list of bindings.
    #[inline(always)]
    pub fn call(&mut self, call: &Call<'_>, deltas: &mut Deltas) {
        self.int(tag::CALL + call.function.index() as u64);
        self.time_after(deltas.call_end, call.start.0);
        self.time(call.end.0.wrapping_sub(call.start.0));
        deltas.call_end = call.end.0;
        self.int(
            call.error.map_or(0, |_| Call::FAILED)
                | call.command.map_or(0, |_| Call::COMMAND)
                | call.stack.map_or(0, |_| Call::STACK)
                | u64::from(call.depth) << Call::DEPTH_SHIFT,
        );
        if let Some(error) = call.error {
            self.signed(error.into());
        }
        if let Some(stack) = call.stack {
            self.int(stack);
        }
        if let Some(command) = call.command {
            self.int(command.queue);
            self.after(deltas.next_enqueued, command.sequence);
            deltas.next_enqueued = command.sequence.wrapping_add(1);
            self.int(command.flags.into());
            self.int(command.detail);
        }
    }

    #[inline(always)]
    pub fn times(&mut self, times: &Times, deltas: &mut Deltas) {
        self.int(tag::TIMES);
        self.int(times.queue);
        self.after(deltas.next_finished, times.sequence);
        deltas.next_finished = times.sequence.wrapping_add(1);
        let missing: u64 =
            (0..4).map(|index| u64::from(times.stamps[index].is_none()) << index).sum();
        let failed = times.status != 0;
        self.int(
            missing + Times::WAITED * u64::from(times.waited) + Times::FAILED * u64::from(failed),
        );
        if failed {
            self.signed(times.status.into());
        }
        for (index, stamp) in times.stamps.iter().enumerate() {
            if let Some(stamp) = stamp {
                self.time_after(deltas.stamp_base(index), stamp.0);
                deltas.stamps[index] = stamp.0;
            }
        }
    }

    /// Any whole record.
    pub fn record(&mut self, record: &Record<'_>, deltas: &mut Deltas) {
        match record {
            Record::Call(call) => {
                self.call(call, deltas);
                self.raw(call.body);
            }
            Record::Times(times) => self.times(times, deltas),
            Record::Thread { tid, name } => self.fields(&[tag::THREAD, (*tid).into()], &[name]),
            Record::Clock { ticks, raw_ns, wall_ns } => {
                self.fields(&[tag::CLOCK, ticks.0, *raw_ns, *wall_ns], &[])
            }
            Record::Fact(fact) => self.fields(
                &[
                    tag::FACT,
                    fact.object.pack(),
                    fact.device,
                    fact.key.into(),
                    fact.continues.into(),
                ],
                &[fact.bytes],
            ),
            Record::Note(note) => {
                let at = zigzag(note.at.0.wrapping_sub(deltas.call_end) as i64);
                self.fields(
                    &[tag::NOTE, note.kind.0.into(), at, note.values[0], note.values[1]],
                    &[note.text],
                );
            }
            Record::Symbol { address, function, file, line } => {
                self.fields(&[tag::SYMBOL, *address, (*line).into()], &[function, file]);
            }
            Record::Sample { series, at, value } => {
                self.fields(&[tag::SAMPLE, *series, at.0, value.to_bits().swap_bytes()], &[]);
            }
        }
    }

    fn fields(&mut self, ints: &[u64], texts: &[&[u8]]) {
        ints.iter().for_each(|value| self.int(*value));
        texts.iter().for_each(|text| self.bytes(text));
    }
}

/// Moves a record of `length` bytes up, to make room for a length of more than one byte.
#[cold]
fn widen(buffer: &mut [u8], length: usize) -> Option<usize> {
    let prefix = (usize::BITS - length.leading_zeros()).div_ceil(7) as usize;
    buffer.get_mut(..prefix.max(1) + length)?.copy_within(1..=length, prefix);
    Encoder { room: buffer, length: 0 }.int(length as u64);
    Some(prefix + length)
}
