//! Gives each OpenCL object a number, and records what a reader needs to know about it.

mod describe;
mod kernel;
pub mod program;
mod table;

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use clscope_format::{Handle, Object, ObjectKind};

pub use kernel::{Argument, Entry, Kernel};
pub use table::Node;

use crate::Word;
use crate::driver::Driver;
use crate::session::Session;
use crate::shared::lock;
use crate::thread::Thread;

pub struct Objects {
    table: table::Table,
    last_number: [AtomicU64; ObjectKind::CODES],
    entries: kernel::Entries,
    /// Keeps two threads that meet an object at once from giving it two numbers.
    meeting: Mutex<()>,
    /// Set once a platform older than 1.2 is seen, whose table lacks the later functions.
    old_platform: AtomicBool,
}

impl Objects {
    pub fn new() -> Self {
        Self {
            table: table::Table::new(),
            last_number: Default::default(),
            entries: Default::default(),
            meeting: Mutex::new(()),
            old_platform: AtomicBool::new(false),
        }
    }

    #[inline]
    pub fn next(&self, kind: ObjectKind) -> Object {
        Object::new(kind, self.last_number[kind as usize].fetch_add(1, Relaxed) + 1)
    }

    pub fn last_number(&self, kind: ObjectKind) -> u64 {
        self.last_number[kind as usize].load(Relaxed)
    }

    /// The node of `handle`, if it is known as that kind.
    #[inline(always)]
    pub fn node(&self, handle: Word, kind: ObjectKind) -> Option<&'static Node> {
        self.find(handle, kind).map(|(node, _)| node)
    }

    #[inline(always)]
    pub fn find(&self, handle: Word, kind: ObjectKind) -> Option<(&'static Node, Object)> {
        let node = self.table.get(handle)?;
        Some((node, node.object_as(kind)?))
    }

    /// What `handle` stands for, of whatever kind.
    #[inline(always)]
    pub fn any(&self, handle: Word) -> Option<Object> {
        self.table.get(handle)?.object()
    }

    /// Gives `handle` a new number, whatever it stood for before.
    #[inline]
    pub fn add(&self, handle: Word, kind: ObjectKind) -> (&'static Node, Object) {
        let (node, object) = (self.table.get_or_insert(handle), self.next(kind));
        node.reset(object);
        (node, object)
    }
}

#[inline(always)]
pub fn address(word: Word) -> Handle {
    if word == 0 { Handle::Null } else { Handle::Address(word as u64) }
}

/// One thread's means of asking a driver about objects and recording the answers.
#[derive(Clone, Copy)]
pub struct Scope {
    pub session: &'static Session,
    pub thread: &'static Thread,
    pub driver: &'static Driver,
}

impl Scope {
    /// Numbers and describes an object that the driver has just made.
    pub fn created(self, handle: Word, kind: ObjectKind) -> Object {
        let (node, object) = self.session.objects.add(handle, kind);
        self.describe(handle, node, object);
        object
    }

    /// Names a handle that is known to be valid. Its making may have passed us by: platforms and
    /// devices are not made, and an unknown extension or a forked parent can make anything.
    #[inline(always)]
    pub fn met(self, handle: Word, kind: ObjectKind) -> Handle {
        match self.session.objects.find(handle, kind) {
            Some((_, object)) => Handle::Object(object),
            None if handle == 0 => Handle::Null,
            None => Handle::Object(self.meet(handle, kind, 0)),
        }
    }

    /// As `met`, but that an object numbered up to `stale` is an earlier one at the same address.
    #[cold]
    pub fn meet(self, handle: Word, kind: ObjectKind, stale: u64) -> Object {
        let objects = &self.session.objects;
        let kind = if kind.is_memory() { self.memory_kind(handle) } else { kind };
        let meeting = lock(&objects.meeting);
        if let Some((_, object)) =
            objects.find(handle, kind).filter(|(_, object)| object.number > stale)
        {
            return object;
        }
        let (node, object) = objects.add(handle, kind);
        drop(meeting);
        self.describe(handle, node, object);
        object
    }

    pub fn fact(self, object: Object, key: u32, bytes: &[u8]) {
        self.session.fact(object, 0, key, bytes);
    }
}
