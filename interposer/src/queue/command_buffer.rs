//! `cl_khr_command_buffer`: each buffer's queue, and the kernels that it holds.

use std::sync::atomic::Ordering::Relaxed;

use clscope_format::api::{Kind, id};
use clscope_format::{Fact, Object, ObjectKind, key};

use super::Queue;
use crate::call::Invocation;
use crate::objects::Node;
use crate::os::memory::Memory;
use crate::{Word, cl, words};

fn find(call: &Invocation<'_>) -> Option<(&'static Node, Object)> {
    call.scope
        .session
        .objects
        .find(call.args[call.layout().command_buffer?], ObjectKind::CommandBuffer)
}

/// The first queue that the call names, or else that of its command buffer.
pub fn queue(call: &Invocation<'_>) -> Option<&'static Queue> {
    match call
        .list(call.function.info().position(Kind::Handles(ObjectKind::Queue)), Memory::Suspect)
        .next()
    {
        Some(handle) => super::of(call.scope.session, handle),
        None => find(call)?.0.queue.get(),
    }
}

pub fn number(call: &Invocation<'_>) -> Option<u64> {
    find(call).map(|(_, object)| object.number)
}

/// Whether the functions that add commands lack their `properties` parameter.
pub fn is_old(call: &Invocation<'_>) -> bool {
    find(call).is_some_and(|(node, _)| node.old_signatures.load(Relaxed))
}

pub fn created(call: &Invocation<'_>, handle: Word, object: Object) {
    const NAME_AND_VERSION: usize = 4 + 64;
    const WITH_PROPERTIES: u32 = 9 << 12 | 5;
    let (Some(node), Some(queue)) =
        (call.scope.session.objects.node(handle, object.kind), queue(call))
    else {
        return;
    };
    node.queue.set(Some(queue));
    let extensions = call
        .scope
        .about(id::clGetDeviceInfo, &[queue.device.0])
        .bytes(cl::DEVICE_EXTENSIONS_WITH_VERSION);
    let version = extensions.unwrap_or_default().chunks(NAME_AND_VERSION).find_map(|extension| {
        let (version, name) = extension.split_first_chunk()?;
        name.starts_with(b"cl_khr_command_buffer\0").then_some(u32::from_ne_bytes(*version))
    });
    node.old_signatures.store(version.is_none_or(|version| version < WITH_PROPERTIES), Relaxed);
}

pub fn launch_added(call: &Invocation<'_>) {
    if let (Some((_, object)), Some(entry)) =
        (find(call), call.kernel().and_then(|kernel| kernel.entry.get()))
    {
        let bytes = &words([entry.object.pack()]);
        call.scope.session.fact_piece(Fact {
            object,
            device: 0,
            key: key::ENTRIES,
            continues: true,
            bytes,
        });
    }
}
