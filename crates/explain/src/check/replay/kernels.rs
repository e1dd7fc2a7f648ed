//! What kernels may do to their arguments, and what tells one launch from another.

use std::hash::BuildHasher;

use clscope_analysis::{Decoded, EntryId, Object, ObjectKind, Trace};
use clscope_format::api::Role;
use clscope_format::{Value, key};
use opencl_sys::{
    CL_KERNEL_ARG_ACCESS_READ_ONLY, CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
    CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_TYPE_CONST, CL_MEM_WRITE_ONLY,
};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::source::{Use, argument_uses};

/// Far more than any device allows.
const MAX_ARGUMENTS: usize = 4096;

/// What can steer two launches to different parts of one buffer. The numbers are hashes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Steering {
    pub entry: Option<EntryId>,
    pub global_offset: u64,
    pub values: u64,
}

pub(super) struct Kernels {
    uses: Vec<Option<Box<[Use]>>>,
    /// For each kernel object, a hash of each argument that is a plain value, or 0.
    values: FxHashMap<Object, SmallVec<[u64; 8]>>,
    /// Values matter only between launches that are sure to write, and many traces can have none.
    pub needs_values: bool,
}

impl Kernels {
    pub fn new(trace: &Trace) -> Self {
        let mut memory = trace.allocations.iter();
        let needs_values = memory
            .any(|it| it.flags & CL_MEM_WRITE_ONLY != 0 || it.object.kind == ObjectKind::Image);
        Self { uses: vec![None; trace.entries.len()], values: FxHashMap::default(), needs_values }
    }

    pub fn uses(&mut self, trace: &Trace, entry: EntryId) -> &[Use] {
        self.uses[entry.index()].get_or_insert_with(|| {
            let words: Vec<_> =
                trace.facts.words(trace[entry].object, key::ARG_QUALIFIERS).collect();
            let told =
                words.as_chunks().0.iter().map(|&[address, access, kind]| match access as u32 {
                    CL_KERNEL_ARG_ACCESS_WRITE_ONLY => Use::Writes,
                    CL_KERNEL_ARG_ACCESS_READ_ONLY => Use::Reads,
                    _ if address as u32 == CL_KERNEL_ARG_ADDRESS_CONSTANT => Use::Reads,
                    _ if kind as u32 & CL_KERNEL_ARG_TYPE_CONST != 0 => Use::Reads,
                    _ => Use::MayWrite,
                });
            if words.is_empty() { argument_uses(trace, entry).into() } else { told.collect() }
        })
    }

    /// Takes a call that sets an argument or clones a kernel.
    #[inline]
    pub fn call(&mut self, call: &Decoded) {
        if !self.needs_values {
            return;
        }
        let mut args = call.record().args().map(|arg| arg.1);
        let kernel = args.next().and_then(|first| call.objects_in(first).next());
        let Some(kernel) =
            kernel.filter(|it| it.kind == ObjectKind::Kernel && call.error.is_none())
        else {
            return;
        };
        match call.role() {
            Role::SetArg => {
                let index = args.next().and_then(Value::int).unwrap_or(0) as usize;
                let hash = match args.nth(1) {
                    Some(Value::Bytes(bytes, _)) => FxBuildHasher.hash_one((index, bytes)),
                    // A value that was withheld may differ from every other.
                    Some(Value::Unknown) => FxBuildHasher.hash_one(call.id),
                    _ => 0,
                };
                let values = self.values.entry(kernel).or_default();
                values.resize(values.len().max(index.saturating_add(1)).min(MAX_ARGUMENTS), 0);
                values.get_mut(index).into_iter().for_each(|value| *value = hash);
            }
            Role::CloneKernel => {
                let copy = call.created().zip(self.values.get(&kernel).cloned());
                self.values.extend(copy);
            }
            _ => {}
        }
    }

    #[inline]
    pub fn steering(&self, launch: &Decoded, entry: Option<EntryId>) -> Steering {
        let mut args = launch.record().args().map(|arg| arg.1);
        let kernel = args.nth(1).and_then(|kernel| launch.objects_in(kernel).next());
        let offset =
            if let Some(Value::Ints(list)) = args.nth(1) { list } else { Default::default() };
        let values = kernel.and_then(|kernel| self.values.get(&kernel));
        Steering {
            entry,
            global_offset: (0..)
                .zip(offset.ints())
                .fold(0, |hash, (axis, at)| hash ^ at.rotate_left(axis % 3 * 21)),
            values: values.into_iter().flatten().fold(0, |hash, value| hash ^ value),
        }
    }
}
