//! The memory that a command uses.

use clscope_analysis::{Allocation, CommandId, CommandKind, Decoded, Object, ObjectKind, Trace};
use clscope_format::{Handle, Value};
use opencl_sys::{CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::kernels::{Kernels, Steering};
use super::region::Region;
use crate::check::flags::{self, is_fine_grained};
use crate::source::Use;

/// How closely the trace tells which bytes are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    Exact,
    /// A kernel's buffer or image: any part of the region.
    Argument,
    /// A kernel's pointer: the start of the region, and an unknown part of the rest.
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mapping {
    /// The command maps the region for writing.
    Opens,
    /// It ends the mapping that this command opened.
    Closes(CommandId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Access {
    /// The object that the program named, which may be a sub-buffer or a buffer on top of SVM.
    pub named: Object,
    /// The object that owns the memory. `region` is a part of it.
    pub owner: Object,
    pub region: Region,
    pub extent: Extent,
    pub usage: Use,
    pub is_fine_grained: bool,
    pub mapping: Option<Mapping>,
}

impl Access {
    /// Whether the two may share a byte. Different pointers into one allocation are taken to name
    /// different pieces of it.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        let sure = |access: &Self| match access.extent {
            Extent::Pointer => Region::bytes(access.region.start, 1),
            _ => access.region,
        };
        self.owner == other.owner && sure(self).overlaps(&sure(other))
    }
}

/// A command and the memory that it uses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Uses {
    pub id: CommandId,
    pub stack: Option<Object>,
    pub steering: Steering,
    pub accesses: SmallVec<[Access; 4]>,
}

pub(super) struct Memory<'a> {
    trace: &'a Trace,
    pub kernels: Kernels,
    /// The open mappings by object and host address, each with its command.
    maps: FxHashMap<(Object, u64), Vec<(CommandId, Access)>>,
}

impl<'a> Memory<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        Self { trace, kernels: Kernels::new(trace), maps: FxHashMap::default() }
    }

    #[inline]
    pub fn read(&mut self, call: &Decoded, id: CommandId, uses: &mut Uses) {
        use CommandKind::*;
        (uses.id, uses.stack, uses.steering) = (id, call.stack, Steering::default());
        uses.accesses.clear();
        let host = |name, usage| self.shared(call, call.int(name)?, self.trace[id].bytes(), usage);
        let found = match self.trace[id].kind() {
            Kernel => return self.launch(call, uses),
            Read => [
                self.part(call, "", Use::Reads),
                host("ptr", Use::Writes).map(unsure_of_pitch(call)),
            ],
            Write => [
                self.part(call, "", Use::Writes),
                host("ptr", Use::Reads).map(unsure_of_pitch(call)),
            ],
            Fill => [self.part(call, "", Use::Writes), None],
            Copy => [self.part(call, "src", Use::Reads), self.part(call, "dst", Use::Writes)],
            SvmCopy => [host("src_ptr", Use::Reads), host("dst_ptr", Use::Writes)],
            SvmFill => [host("ptr", Use::Writes), None],
            Map => [
                self.map(call, id, self.part(call, "", Use::Reads), call.record().returned().int()),
                None,
            ],
            SvmMap => [self.map(call, id, host("ptr", Use::Reads), call.int("ptr")), None],
            Unmap => [self.unmap(call, call.object("memory")), None],
            SvmUnmap => {
                [self.unmap(call, host("ptr", Use::Reads).map(|access| access.named)), None]
            }
            SvmFree => {
                let pointers = call.record().arg("ptrs").list().unwrap_or_default().ints();
                return uses
                    .accesses
                    .extend(pointers.filter_map(|at| self.shared(call, at, None, Use::Writes)));
            }
            _ => return,
        };
        uses.accesses.extend(found.into_iter().flatten());
    }

    #[inline]
    fn launch(&mut self, call: &Decoded, uses: &mut Uses) {
        let entry = self.trace[uses.id].entry();
        uses.steering = self.kernels.steering(call, entry);
        for binding in call.bindings() {
            let declared = entry.and_then(|entry| {
                self.kernels.uses(self.trace, entry).get(binding.index as usize).copied()
            });
            let declared = declared.unwrap_or(Use::MayWrite);
            let found = match binding.memory {
                Handle::Object(object) if object.kind != ObjectKind::Pipe => self
                    .trace
                    .find_allocation(object)
                    .map(|named| (self.whole(named), Extent::Argument)),
                Handle::Address(address) => {
                    (self.trace.shared_memory_at(call.process, address, call.span.start)).map(
                        |(named, offset)| (from(self.whole(named), offset, None), Extent::Pointer),
                    )
                }
                _ => None,
            };
            let Some(((access, mem_flags), extent)) = found else { continue };
            let usage = match declared {
                _ if mem_flags & CL_MEM_READ_ONLY != 0 => Use::Reads,
                Use::MayWrite if mem_flags & CL_MEM_WRITE_ONLY != 0 => Use::Writes,
                declared => declared,
            };
            uses.accesses.push(Access { extent, usage, ..access });
        }
    }

    /// All of an object, and the flags that say what kernels may do to it.
    #[inline]
    fn whole(&self, named: &Allocation) -> (Access, u64) {
        let (mut owner, mut offset, mut mem_flags) = (named, 0, named.flags);
        // The pixels of an image cannot be compared with the bytes of a buffer under it.
        let is_image = named.object.kind == ObjectKind::Image;
        if let Some((parent, at)) = named.parent.filter(|_| !is_image)
            && let Some(parent) = self.trace.find_allocation(parent)
        {
            (owner, offset) = (parent, at);
            mem_flags |=
                if mem_flags & flags::ACCESS == 0 { parent.flags & flags::ACCESS } else { 0 };
        }
        if owner.on_svm
            && !is_image
            && let Some((svm, at)) =
                self.trace.shared_memory_at(owner.process, owner.address, owner.created)
        {
            (owner, offset) = (svm, offset.saturating_add(at));
        }
        let access = Access {
            named: named.object,
            owner: owner.object,
            region: Region::bytes(offset, if is_image { u64::MAX } else { named.bytes }),
            extent: Extent::Exact,
            usage: Use::Reads,
            is_fine_grained: is_fine_grained(owner),
            mapping: None,
        };
        (access, mem_flags)
    }

    /// Shared memory from an address on, for a length or to its end.
    fn shared(
        &self,
        call: &Decoded,
        address: u64,
        length: Option<u64>,
        usage: Use,
    ) -> Option<Access> {
        let (named, offset) =
            self.trace.shared_memory_at(call.process, address, call.span.start)?;
        Some(Access { usage, ..from(self.whole(named), offset, length).0 })
    }

    /// The part of a buffer or image that a transfer names. `side` is `src`, `dst`, or empty.
    fn part(&self, call: &Decoded, side: &str, usage: Use) -> Option<Access> {
        let (mut object, mut offset, mut origin, mut size) = (None, 0, None, None);
        let (mut row_pitch, mut slice_pitch) = (0, 0);
        for (name, value) in call.record().args() {
            match name.strip_prefix(side).map_or(name, |rest| rest.trim_start_matches('_')) {
                "" | "buffer" | "image" => object = call.objects_in(value).next(),
                "offset" => offset = value.int()?,
                "origin" => origin = Some(three(value)?),
                "region" => size = Some(three(value)?),
                "row_pitch" => row_pitch = value.int().unwrap_or(0),
                "slice_pitch" => slice_pitch = value.int().unwrap_or(0),
                _ => {}
            }
        }
        let named = self.trace.find_allocation(object?)?;
        let (whole, bytes) = (self.whole(named).0, self.trace[call.command?].bytes());
        let region = match origin.zip(size) {
            None => Region::bytes(offset, bytes?).moved(whole.region.start),
            Some((origin, size)) if named.object.kind != ObjectKind::Image => {
                Region::rectangle(origin, size, row_pitch, slice_pitch).moved(whole.region.start)
            }
            Some(([0, 0, 0], _)) if named.bytes > 0 && bytes >= Some(named.bytes) => whole.region,
            Some((origin, size)) => Region::pixels(origin, size),
        };
        Some(Access { region, usage, ..whole })
    }

    fn map(
        &mut self,
        call: &Decoded,
        id: CommandId,
        access: Option<Access>,
        address: Option<u64>,
    ) -> Option<Access> {
        let writes = call.int("flags")? & flags::MAP_WRITES != 0;
        let access = Access { mapping: writes.then_some(Mapping::Opens), ..access? };
        self.maps.entry((access.named, address?)).or_default().push((id, access));
        Some(access)
    }

    /// What the host wrote through a mapping reaches the memory when that is unmapped.
    fn unmap(&mut self, call: &Decoded, named: Option<Object>) -> Option<Access> {
        let key = (named?, call.int("ptr")?);
        let open = self.maps.get_mut(&key)?;
        // Of several mappings at one address, the call does not say which it means.
        let index = open.iter().position(|(_, access)| access.mapping.is_some()).unwrap_or(0);
        let (id, access) = open.swap_remove(index);
        if open.is_empty() {
            self.maps.remove(&key);
        }
        access.mapping.map(|_| Access {
            usage: Use::Writes,
            mapping: Some(Mapping::Closes(id)),
            ..access
        })
    }
}

/// Narrows all of an allocation to a part of it.
fn from((whole, mem_flags): (Access, u64), offset: u64, length: Option<u64>) -> (Access, u64) {
    let rest = whole.region.span().end.saturating_sub(offset);
    (Access { region: Region::bytes(offset, length.unwrap_or(rest).min(rest)), ..whole }, mem_flags)
}

/// The host's side of a rectangle has an origin and pitches of its own, which are not followed.
fn unsure_of_pitch(call: &Decoded) -> impl Fn(Access) -> Access {
    move |access| match call.record().arg("region") {
        Value::Unknown => access,
        _ => Access { region: Region::bytes(access.region.start, 0), ..access },
    }
}

fn three(value: Value) -> Option<[u64; 3]> {
    let mut numbers = value.list()?.ints();
    Some([numbers.next()?, numbers.next()?, numbers.next()?])
}
