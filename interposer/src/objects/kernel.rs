//! Kernels: which function each one runs, and which memory is set as its arguments.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize};

use clscope_format::api::id;
use clscope_format::{Handle, Object, ObjectKind, key};

use super::{Node, Objects, Scope};
use crate::config::Config;
use crate::os::memory::Memory;
use crate::queue::Queue;
use crate::shared::{Link, leak, lock};
use crate::{Word, cl, words};

/// The arguments of one kernel that are followed. No device allows as many.
const MAX_ARGS: usize = 2048;

/// By program and name.
pub(super) type Entries = Mutex<HashMap<(u64, Vec<u8>), &'static Entry>>;

/// One kernel function of one program.
pub struct Entry {
    pub object: Object,
    /// Whether `--kernels` lets its launches through.
    pub selected: bool,
    /// Its first few launches are counted, for `--sample`.
    pub launches: AtomicU8,
    last_device: AtomicU64,
    described_on: Mutex<Vec<u64>>,
}

pub struct Kernel {
    pub entry: Link<Entry>,
    count: AtomicUsize,
    /// Packed handles. An argument that is not memory is null.
    args: Box<[AtomicU64]>,
}

/// The object that a kernel's argument stands for, packed, and whether that is memory.
#[derive(Clone, Copy)]
pub struct Argument(u64, bool);

impl Argument {
    /// An argument that is no object.
    pub const VALUE: Self = Self(Handle::Null.pack(), false);

    /// For a size and a value that the driver has accepted.
    #[inline(always)]
    pub fn of(objects: &Objects, size: usize, value: Word) -> Self {
        let word = (size == size_of::<Word>()).then(|| Memory::Trusted.word(value, 0)).flatten();
        match word.and_then(|word| objects.any(word)) {
            Some(object) if object.kind.is_memory() => Self(object.pack(), true),
            Some(object) if matches!(object.kind, ObjectKind::Sampler | ObjectKind::Queue) => {
                Self(object.pack(), false)
            }
            _ => Self::VALUE,
        }
    }

    #[inline(always)]
    pub fn object(self) -> Option<u64> {
        Some(self.0).filter(|packed| *packed != Self::VALUE.0)
    }

    /// What `Kernel::bind` takes.
    #[inline(always)]
    pub fn binding(self) -> u64 {
        if self.1 { self.0 } else { Self::VALUE.0 }
    }
}

impl Entry {
    /// False if what it needs of that queue's device may still have to be recorded.
    #[inline(always)]
    pub fn is_described_for(&self, queue: &Queue) -> bool {
        self.last_device.load(Relaxed) == queue.device.1
    }
}

impl Kernel {
    #[inline(always)]
    fn args(&self) -> &[AtomicU64] {
        self.args.get(..self.count.load(Relaxed)).unwrap_or_default()
    }

    #[inline(always)]
    pub fn bind(&self, index: u32, packed: u64) {
        self.args.get(index as usize).inspect(|arg| arg.store(packed, Relaxed));
    }

    /// The index and the packed handle of each argument that is memory.
    #[inline(always)]
    pub fn bindings(&self) -> impl Iterator<Item = (u32, u64)> {
        let all = (0..).zip(self.args()).map(|(index, arg)| (index, arg.load(Relaxed)));
        all.filter(|(_, packed)| *packed != Handle::Null.pack())
    }
}

impl Scope {
    #[inline(always)]
    pub fn kernel_of(self, handle: Word) -> Option<&'static Kernel> {
        self.session.objects.node(handle, ObjectKind::Kernel)?.kernel.get()
    }

    pub(super) fn kernel(self, handle: Word, node: &Node, object: Object) {
        let query = self.about(id::clGetKernelInfo, &[handle]);
        let count = (query.number(cl::KERNEL_NUM_ARGS) as usize).min(MAX_ARGS);
        let program = self.related(&query, cl::KERNEL_PROGRAM, ObjectKind::Program);
        let entry = self.entry(
            handle,
            program,
            query.text(cl::KERNEL_FUNCTION_NAME).unwrap_or_default(),
            count,
        );

        let kernel =
            node.kernel.get().filter(|kernel| kernel.args.len() >= count).unwrap_or_else(|| {
                let args = (0..count.next_power_of_two()).map(|_| AtomicU64::new(0)).collect();
                leak(Kernel { entry: Link::new(), count: AtomicUsize::new(0), args })
            });
        kernel.args.iter().for_each(|arg| arg.store(0, Relaxed));
        kernel.count.store(count, Relaxed);
        kernel.entry.set(Some(entry));
        node.kernel.set(Some(kernel));
        self.fact(object, key::ENTRY, &words([entry.object.pack()]));
    }

    fn entry(self, kernel: Word, program: u64, name: Vec<u8>, args: usize) -> &'static Entry {
        let objects = &self.session.objects;
        let mut entries = lock(&objects.entries);
        if let Some(entry) = entries.get(&(program, name.clone())) {
            return entry;
        }
        let entry = leak(Entry {
            object: objects.next(ObjectKind::Entry),
            selected: Config::get().selects_kernel(&name),
            launches: AtomicU8::new(0),
            last_device: AtomicU64::new(0),
            described_on: Mutex::default(),
        });
        self.fact(entry.object, key::NAME, &name);
        self.fact(entry.object, key::PROGRAM, &words([program]));
        entries.insert((program, name), entry);
        drop(entries);
        if !objects.old_platform.load(Relaxed) {
            self.entry_args(kernel, entry.object, args);
        }
        entry
    }

    fn entry_args(self, kernel: Word, entry: Object, count: usize) -> Option<()> {
        let (mut names, mut qualifiers) = (Vec::new(), Vec::new());
        for index in 0..count {
            let query = self.about(id::clGetKernelArgInfo, &[kernel, index]);
            names.extend(query.text(cl::KERNEL_ARG_NAME)?.into_iter().chain([0]));
            qualifiers.extend(cl::KERNEL_ARG_QUALIFIERS.map(|name| query.number(name)));
        }
        self.fact(entry, key::ARG_NAMES, &names);
        self.fact(entry, key::ARG_QUALIFIERS, &words(qualifiers));
        Some(())
    }

    /// Records what the kernel needs of a device, when it first runs there.
    pub fn launched(self, kernel: Word, entry: &Entry, queue: &Queue) {
        if entry.is_described_for(queue) {
            return;
        }
        let (device, number) = queue.device;
        entry.last_device.store(number, Relaxed);
        let mut described = lock(&entry.described_on);
        if described.contains(&number) {
            return;
        }
        described.push(number);
        drop(described);
        let query = self.about(id::clGetKernelWorkGroupInfo, &[kernel, device]);
        for key in key::ENTRY_INFO {
            query.bytes(*key).inspect(|bytes| self.session.fact(entry.object, number, *key, bytes));
        }
    }
}
