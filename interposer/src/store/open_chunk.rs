//! A mapped chunk, whose header a reader may see at any moment.

use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use clscope_format::chunk::{Header, offset};
use clscope_format::{FunctionId, Ticks};

/// The call that a thread is in, as a header stores it.
#[derive(Clone, Copy, Default)]
pub struct Inside(u32, u64);

impl Inside {
    #[inline(always)]
    pub fn new(function: FunctionId, since: Ticks) -> Self {
        Self(Header::inside_code(function), since.0)
    }
}

/// The header of an open chunk, which stays mapped for good.
#[derive(Clone, Copy)]
pub struct OpenHeader(NonNull<u8>);

impl OpenHeader {
    #[inline(always)]
    fn word(self, at: usize) -> &'static AtomicU32 {
        // SAFETY: `at` is the aligned offset of a header field.
        unsafe { self.0.add(at).cast().as_ref() }
    }

    #[inline(always)]
    fn long(self, at: usize) -> &'static AtomicU64 {
        // SAFETY: as in `word`.
        unsafe { self.0.add(at).cast().as_ref() }
    }

    #[inline(always)]
    pub fn inside(self) -> Inside {
        Inside(
            self.word(offset::INSIDE).load(Relaxed),
            self.long(offset::INSIDE_SINCE).load(Relaxed),
        )
    }

    #[inline(always)]
    pub fn set_inside(self, inside: Inside) {
        self.long(offset::INSIDE_SINCE).store(inside.1, Relaxed);
        self.word(offset::INSIDE).store(inside.0, Release);
    }

    pub fn lost(self) -> &'static AtomicU64 {
        self.long(offset::LOST)
    }
}

pub struct OpenChunk {
    pub header: OpenHeader,
    capacity: usize,
}

// SAFETY: the mapping belongs to no thread, and `&mut self` guards the records.
unsafe impl Send for OpenChunk {}

impl OpenChunk {
    /// # Safety
    /// A header and `capacity` more bytes are mapped there for good, 8-aligned, for this chunk alone.
    pub unsafe fn new(header: NonNull<u8>, capacity: usize) -> Self {
        Self { header: OpenHeader(header), capacity }
    }

    /// All the room for records, used or not.
    #[inline(always)]
    pub fn records(&mut self) -> &mut [u8] {
        // SAFETY: by the contract of `new`.
        unsafe {
            std::slice::from_raw_parts_mut(self.header.0.add(Header::SIZE).as_ptr(), self.capacity)
        }
    }

    #[inline(always)]
    pub fn commit(&self, length: usize) {
        self.header.word(offset::LENGTH).store(length as u32, Release);
    }

    /// Empties the chunk first, so that it never shows old records under the new number.
    pub fn restart(&self, sequence: u64) {
        self.commit(0);
        self.header.long(offset::SEQUENCE).store(sequence, Release);
        std::sync::atomic::fence(Release);
    }
}
