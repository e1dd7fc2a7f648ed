//! All calls of all threads with their arguments, in the order in which they returned.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::store::Cache;
use super::{Cursor, Decoded};
use crate::{CallId, Calls, FunctionId, HostTime, Selection, ThreadId, Trace};

const CALLS_BETWEEN_TRIMS: u32 = 1 << 16;

/// Use it as `while let Some(call) = replay.next_call() { … }`. It holds one chunk for each thread
/// that is under way.
pub struct Replay<'a> {
    trace: &'a Trace,
    /// For each function, whether to give its calls.
    wanted: Vec<bool>,
    /// For each thread, the calls that are left and the place of the first.
    threads: Vec<(Range<u32>, Option<Cursor>)>,
    current: Option<ThreadId>,
    /// The other threads, by the end of their next call.
    waiting: BinaryHeap<Reverse<(HostTime, ThreadId)>>,
    cache: Cache,
    given: u32,
    missed: u64,
}

impl Trace {
    #[doc(hidden)]
    pub fn replay(&self) -> Replay<'_> {
        self.replay_around(&Selection::all(self))
    }

    /// Skips other processes and most of what is outside the time range. `Selection::has_call` has
    /// the last word on each call.
    #[doc(hidden)]
    pub fn replay_around(&self, selection: &Selection) -> Replay<'_> {
        self.replay_some(selection, |_| true)
    }

    /// Gives only the calls of some functions, and passes over the rest quickly.
    #[doc(hidden)]
    pub fn replay_of(&self, wants: impl Fn(FunctionId) -> bool) -> Replay<'_> {
        self.replay_some(&Selection::all(self), wants)
    }

    fn replay_some(&self, selection: &Selection, wants: impl Fn(FunctionId) -> bool) -> Replay<'_> {
        let wanted: Vec<_> = FunctionId::all().map(wants).collect();
        let mut waiting = BinaryHeap::new();
        let mut threads = Vec::new();
        for thread in &self.threads {
            let calls = &thread.calls;
            let left = match selection.window() {
                _ if !selection.has_process(thread.process) => 0..0,
                Some(window) => calls.around(window),
                None => 0..calls.len(),
            };
            let mut left = left.start as u32..left.end as u32;
            pass_unwanted(&mut left, calls, &wanted);
            if !left.is_empty() {
                waiting.push(Reverse((calls.at(left.start as usize).span.end, thread.id)));
            }
            threads.push((left, None));
        }
        Replay {
            trace: self,
            wanted,
            threads,
            current: None,
            waiting,
            cache: Cache::default(),
            given: 0,
            missed: 0,
        }
    }
}

#[inline(always)]
fn pass_unwanted(left: &mut Range<u32>, calls: &Calls, wanted: &[bool]) {
    while left.start < left.end && !wanted[calls.at(left.start as usize).function.index()] {
        left.start += 1;
    }
}

impl Replay<'_> {
    #[inline]
    pub fn next_call(&mut self) -> Option<Decoded<'_>> {
        let id = self.advance()?;
        self.given = self.given.wrapping_add(1);
        if self.given.is_multiple_of(CALLS_BETWEEN_TRIMS) {
            self.trace.trim();
        }
        let record = self.threads[id.thread.index()].1.as_mut()?.read()?;
        Some(Decoded::new(self.trace, id, &record, Cow::Borrowed(record.body)))
    }

    /// How many calls were passed over because their file changed or went after it was loaded.
    pub fn missed(&self) -> u64 {
        self.missed
    }

    /// Chooses the next call, and puts its thread's cursor before it.
    #[inline]
    fn advance(&mut self) -> Option<CallId> {
        loop {
            let thread = self.choose()?;
            let (left, cursor) = &mut self.threads[thread.index()];
            let id = CallId { thread, index: left.start };
            let thread = &self.trace[thread];
            let within = cursor.as_mut().filter(|cursor| id.index < cursor.end);
            if within.and_then(|cursor| cursor.skip_to(id.index)).is_none() {
                *cursor = self.cache.cursor(thread, id);
            }
            if cursor.is_some() {
                left.start += 1;
                pass_unwanted(left, &thread.calls, &self.wanted);
                return Some(id);
            }
            left.start = thread.segment_end(id.index).min(left.end);
            self.missed += u64::from(left.start - id.index);
            pass_unwanted(left, &thread.calls, &self.wanted);
        }
    }

    #[inline]
    fn choose(&mut self) -> Option<ThreadId> {
        if let Some(thread) = self.current {
            let (left, cursor) = &mut self.threads[thread.index()];
            if left.start < left.end {
                let Some(mut first) = self.waiting.peek_mut() else { return self.current };
                let end = self.trace[thread].calls.at(left.start as usize).span.end;
                if first.0.0 < end {
                    self.current = Some(std::mem::replace(&mut first.0, (end, thread)).1);
                }
                return self.current;
            }
            *cursor = None;
        }
        self.current = self.waiting.pop().map(|first| first.0.1);
        self.current
    }
}
