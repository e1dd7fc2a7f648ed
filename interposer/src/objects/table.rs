//! What is known about each handle, in a map that is read without a lock.
//!
//! It is a hash trie that only grows. Drivers reuse the addresses of released objects, and the
//! nodes are reused with them, so its size follows the most objects that were alive at once.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use clscope_format::{Handle, Object, ObjectKind};

use super::Kernel;
use crate::Word;
use crate::queue::Queue;
use crate::shared::{Link, leak};

const ROOT_BITS: u32 = 12;

#[derive(Default)]
pub struct Node {
    handle: Word,
    object: AtomicU64,
    /// Stays when the address is reused, so that the next kernel there needs no new one.
    pub kernel: Link<Kernel>,
    /// A queue itself, or the queue of an event or of a command buffer.
    pub queue: Link<Queue>,
    /// An event's place in its queue, or the bytes of a memory object.
    pub value: AtomicU64,
    /// The bytes of an image's pixel.
    pub pixel: AtomicU64,
    /// The host memory under a memory object.
    pub host_pointer: AtomicU64,
    pub has_destructor: AtomicBool,
    /// For a command buffer: the extension is older than 0.9.5.
    pub old_signatures: AtomicBool,
    children: [Link<Node>; 2],
}

impl Node {
    #[inline(always)]
    pub fn object(&self) -> Option<Object> {
        Handle::unpack(self.object.load(Acquire)).object()
    }

    /// Its object, if it is of that kind. Any memory object does for another.
    #[inline(always)]
    pub fn object_as(&self, kind: ObjectKind) -> Option<Object> {
        Object::unpack_as(self.object.load(Acquire), kind)
            .or_else(|| self.object().filter(|object| kind.is_memory() && object.kind.is_memory()))
    }

    pub(super) fn reset(&self, object: Object) {
        self.queue.set(None);
        self.has_destructor.store(false, Relaxed);
        self.object.store(object.pack(), Release);
    }
}

pub struct Table(Box<[Link<Node>; 1 << ROOT_BITS]>);

impl Table {
    pub fn new() -> Self {
        // Built on the heap, because the calling thread may have a small stack.
        let roots: Box<[_]> = (0..1 << ROOT_BITS).map(|_| Link::new()).collect();
        Self(roots.try_into().ok().expect("the length is that of the array"))
    }

    #[inline(always)]
    pub fn get(&self, handle: Word) -> Option<&'static Node> {
        self.walk(handle, Link::get)
    }

    pub fn get_or_insert(&self, handle: Word) -> &'static Node {
        let step = |link: &Link<Node>| {
            link.get().or_else(|| Some(link.get_or(leak(Node { handle, ..Node::default() }))))
        };
        self.walk(handle, step).expect("every step gives a node")
    }

    #[inline(always)]
    fn walk(
        &self,
        handle: Word,
        step: impl Fn(&Link<Node>) -> Option<&'static Node>,
    ) -> Option<&'static Node> {
        let hash = (handle as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut node = step(&self.0[(hash >> (64 - ROOT_BITS)) as usize])?;
        let mut path = hash << ROOT_BITS;
        while node.handle != handle {
            node = step(&node.children[(path >> 63) as usize])?;
            path <<= 1;
        }
        Some(node)
    }
}
