//! Command queues, and the commands in them whose times are still to be fetched.

mod collect;
pub mod command_buffer;
mod create;
mod enqueue;
mod pending;
mod plan;

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32};

use clscope_format::api::CommandKind;
use clscope_format::{Object, ObjectKind};

pub use collect::{Why, before_finish, collect, flushed, poll_sometimes, watch};
pub use create::{create, register};
pub use enqueue::{enqueued, plan};
pub use plan::{Accepted, Plan};

use crate::driver::Driver;
use crate::objects::Scope;
use crate::session::Session;
use crate::shared::lock;
use crate::thread::{Mode, Thread};
use crate::{Word, os};

pub struct Queue {
    pub object: Object,
    /// The device's handle and number.
    pub device: (Word, u64),
    /// Whether its commands have times.
    pub timed: bool,
    /// Whether the program believes that profiling is off.
    pub forced: AtomicBool,
    /// The bytes of the property list that the program made it with.
    pub asked: Option<Vec<u8>>,
    pub in_order: AtomicBool,
    driver: &'static Driver,
    on_cpu: bool,
    /// The program's own references.
    references: AtomicU32,
    /// The first few commands of each kind are counted, for `--sample`.
    seen: [AtomicU8; CommandKind::ALL.len()],
    pending: Mutex<pending::Pending>,
}

/// A run of a queue's commands. Places count every command from 1, recorded or not.
#[derive(Clone, Copy)]
pub struct Reach {
    pub queue: &'static Queue,
    pub first: u64,
    pub last: u64,
}

impl Queue {
    /// All commands so far.
    pub fn everything(&'static self) -> Reach {
        Reach { queue: self, first: 0, last: lock(&self.pending).last_place }
    }

    /// The commands that are finished once the one at `place` is.
    #[inline]
    fn through(&'static self, place: u64) -> Reach {
        Reach {
            queue: self,
            first: if self.in_order.load(Relaxed) { 0 } else { place },
            last: place,
        }
    }

    pub fn holds_event(&self, place: u64) -> bool {
        lock(&self.pending).holds_event(place)
    }

    /// Whether the program has waited for all commands up to `place`.
    pub fn is_finished(&self, place: u64) -> bool {
        lock(&self.pending).finished >= place
    }

    pub fn retained(&self) {
        self.references.fetch_add(1, Relaxed);
    }

    /// Counts a release, and tells whether it is the last.
    pub fn released(&self) -> bool {
        self.references.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1)) == Ok(1)
    }
}

#[inline]
pub fn of(session: &Session, handle: Word) -> Option<&'static Queue> {
    session.objects.node(handle, ObjectKind::Queue)?.queue.get()
}

/// The commands that are finished once `event` is.
#[inline]
pub fn reach_of(session: &Session, event: Word) -> Option<Reach> {
    let node = session.objects.node(event, ObjectKind::Event)?;
    Some(node.queue.get()?.through(node.value.load(Relaxed)))
}

/// The queues that are alive, or that still have pending commands.
#[derive(Default)]
pub struct Queues {
    all: Mutex<Vec<&'static Queue>>,
    swept_at_exit: AtomicBool,
}

impl Queues {
    fn add(&self, queue: &'static Queue) {
        /// Any of a program's first queues may belong to a driver that has only just started.
        const EXIT_HANDLERS: u64 = 8;
        if queue.object.number <= EXIT_HANDLERS {
            os::process::at_exit(sweep_at_exit);
        }
        let mut all = lock(&self.all);
        if all.len() == all.capacity() {
            all.retain(|queue| {
                queue.references.load(Relaxed) > 0 || !lock(&queue.pending).is_empty()
            });
        }
        all.push(queue);
    }

    pub fn for_each(&self, visit: impl FnMut(&'static Queue)) {
        let all = lock(&self.all).clone();
        all.into_iter().for_each(visit);
    }
}

/// Fetches what has finished, once, while the drivers are still alive. It waits for nothing.
extern "C" fn sweep_at_exit() {
    let thread = Thread::current();
    // An exit from inside a call or a callback may hold the driver's locks.
    let outside = thread.mode.get() == Mode::Program && thread.depth.get() == 0;
    if Session::existing().is_some_and(|session| !session.queues.swept_at_exit.swap(true, Relaxed))
        && outside
    {
        thread.aside(|session| {
            session.queues.for_each(|queue| {
                collect(
                    Scope { session, thread, driver: queue.driver },
                    queue.everything(),
                    Why::Sweep,
                )
            });
        });
    }
}
