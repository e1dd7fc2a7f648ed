//! Decides whether to time a command, and adds it to its queue's pending commands.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use clscope_format::Enqueued;
use clscope_format::api::{CommandKind, id};

use super::pending::Command;
use super::{Queue, Reach};
use crate::Word;
use crate::objects::{Node, Scope};
use crate::os::memory::Memory;
use crate::shared::lock;

/// Under `--sample`, this many runs of each kernel and of each kind of command are always timed.
const ALWAYS_TIMED: u8 = 8;

#[derive(Clone, Copy)]
pub struct Plan {
    pub(super) queue: &'static Queue,
    pub timed: bool,
    sampled: bool,
}

/// A command that the driver has taken.
pub struct Accepted {
    pub kind: CommandKind,
    /// As in `Enqueued`.
    pub detail: u64,
    pub recorded: bool,
    pub blocking: bool,
    /// 0 if nobody asked for one.
    pub event: Word,
    /// The event's node, if the program asked for it.
    pub taken: Option<&'static Node>,
    /// The address and the length of its wait list.
    pub waits: (Word, usize),
}

impl Plan {
    /// `runs` counts the commands like this one, and `wanted` is whether its times could be used.
    #[inline(always)]
    pub fn new(scope: Scope, queue: &'static Queue, runs: &AtomicU8, wanted: bool) -> Self {
        let wanted = wanted && queue.timed;
        let every = scope.session.settings.sample.filter(|_| wanted && !is_among_first(runs));
        let timed = wanted && every.is_none_or(|every| scope.thread.one_in(every));
        Self { queue, timed, sampled: every.is_some() }
    }

    /// Gives the command's record, and the commands that are finished once it is.
    #[inline(always)]
    pub fn add(self, scope: Scope, accepted: Accepted) -> (Enqueued, Reach) {
        let Accepted { kind, detail, recorded, blocking, event, taken, waits } = accepted;
        let queue = self.queue;
        // SAFETY: the program cannot have released an event that it has not been given yet.
        let timed = self.timed
            && event != 0
            && (taken.is_none() || unsafe { queue.driver.call(id::clRetainEvent, &[event]) } == 0);
        let has_waits = waits.1 > 0;
        let session = scope.session;
        let waits = Memory::Trusted.words(waits).filter_map(move |it| super::reach_of(session, it));
        let command = Command { event: if timed { event } else { 0 }, kind, recorded, has_waits };
        let (place, sequence) = lock(&queue.pending).push(queue, scope.thread, command, waits);
        if let Some(node) = taken {
            node.value.store(place, Relaxed);
            node.queue.set(Some(queue));
        }
        let flag = |set: bool, flag: u8| u8::from(set) * flag;
        let flags = flag(timed, Enqueued::TIMED)
            | flag(self.sampled, Enqueued::SAMPLED)
            | flag(blocking, Enqueued::BLOCKING)
            | flag(has_waits, Enqueued::WAITS)
            | flag(taken.is_some(), Enqueued::EVENT);
        (Enqueued { queue: queue.object.number, sequence, flags, detail }, queue.through(place))
    }
}

#[inline(always)]
fn is_among_first(runs: &AtomicU8) -> bool {
    runs.fetch_update(Relaxed, Relaxed, |runs| (runs < ALWAYS_TIMED).then_some(runs + 1)).is_ok()
}
