//! Writes the record of a call, each argument as the table says.

use std::ops::Range;

use clscope_format::api::{CommandKind, Kind, Returns, Role};
use clscope_format::{
    Absent, Call, Encoder, FunctionId, MAX_LIST, MAX_TEXT, Object, ObjectKind, Room, Ticks,
};

use super::{Invocation, Outcome};
use crate::Word;
use crate::objects::{Argument, Kernel, address};
use crate::os::memory::{self, Memory};
use crate::queue::command_buffer;
use crate::session::Session;

impl Invocation<'_> {
    #[inline(never)]
    pub(super) fn record(&self, outcome: &Outcome, span: Range<Ticks>) {
        let (session, thread) = (self.scope.session, self.scope.thread);
        let head = Call {
            depth: thread.depth.get(),
            error: outcome.error,
            stack: (session.settings.stacks && self.has_call_site(outcome))
                .then(|| session.stacks.capture(session)),
            command: outcome.command,
            ..head(self.function, &span)
        };
        let padded = self.with_new_signature();
        let call = Invocation { args: padded.as_deref().unwrap_or(self.args), ..*self };
        thread.with_stream(|stream| {
            stream.write(|encoder, deltas| {
                encoder.call(&head, deltas);
                call.body(encoder, outcome);
            });
        });
    }

    fn has_call_site(&self, outcome: &Outcome) -> bool {
        use Role::*;
        let makes = matches!(self.function.info().returns, Returns::New(_));
        makes
            || outcome.error.is_some()
            || matches!(
                self.role(),
                Enqueue(_) | Build | SvmAlloc | UsmAlloc | Free | Finish | WaitForEvents
            )
    }

    /// Before version 0.9.5, the functions that fill a command buffer had no `properties`.
    fn with_new_signature(&self) -> Option<Vec<Word>> {
        const PROPERTIES: usize = 2;
        let is_old = matches!(self.role(), Role::Append(kind) if kind != CommandKind::Kernel)
            && command_buffer::is_old(self);
        is_old.then(|| {
            [&self.args[..PROPERTIES], &[0], &self.args[PROPERTIES..self.args.len() - 1]].concat()
        })
    }

    fn body(&self, encoder: &mut Encoder<'_>, outcome: &Outcome) {
        for index in 0..self.args.len() {
            self.param(index, encoder, outcome);
        }
        match self.function.info().returns {
            Returns::New(_) => encoder.handle(outcome.made),
            Returns::Address => encoder.int(outcome.result as u64),
            Returns::Status | Returns::Nothing => {}
        }
        if let Role::Enqueue(CommandKind::Kernel) | Role::Append(CommandKind::Kernel) = self.role()
            && let Some(kernel) = self.kernel()
        {
            bindings(encoder, kernel);
        }
    }

    fn param(&self, index: usize, encoder: &mut Encoder<'_>, outcome: &Outcome) {
        let (word, memory) = (self.args[index], outcome.memory);
        match self.function.info().params[index].kind {
            Kind::ErrorOut => {}
            Kind::Uint | Kind::Bool | Kind::Blocking | Kind::Enum => {
                encoder.int((word as u32).into())
            }
            Kind::Int => encoder.signed((word as i32).into()),
            Kind::Size | Kind::Length | Kind::Flags(_) | Kind::Pointer | Kind::Callback(_) => {
                encoder.int(word as u64)
            }
            Kind::Handle(kind) => encoder.int(self.name(word, kind, memory)),
            Kind::EventOut => encoder.handle(outcome.made),
            Kind::Sizes(back) => sizes(encoder, word, self.args[index - back] as u32, memory),
            Kind::ArgValue => {
                let value = (word, self.args[index - 1]);
                argument(encoder, self.scope.session, outcome.argument, value, memory);
            }
            kind => pointer(encoder, word, |encoder| self.pointee(index, kind, encoder, outcome)),
        }
    }

    /// The packed name of a handle.
    fn name(&self, handle: Word, kind: ObjectKind, memory: Memory) -> u64 {
        match memory {
            Memory::Trusted => self.scope.met(handle, kind).pack(),
            Memory::Suspect => {
                self.scope.session.objects.any(handle).map_or(address(handle).pack(), Object::pack)
            }
        }
    }

    /// Writes what a pointer points to, or nothing if that cannot be read.
    fn pointee(
        &self,
        index: usize,
        kind: Kind,
        encoder: &mut Encoder<'_>,
        outcome: &Outcome,
    ) -> Option<()> {
        let (address, memory) = (self.args[index], outcome.memory);
        let succeeded = outcome.error.is_none();
        let longs = |encoder: &mut Encoder<'_>, count| {
            list::<8>(encoder, memory, address, count, |_, word| word)
        };
        let uints = |encoder: &mut Encoder<'_>, count| {
            list::<4>(encoder, memory, address, count, |_, word| word)
        };
        let handles = |encoder: &mut Encoder<'_>, count, kind| {
            list::<8>(encoder, memory, address, count, |_, handle| {
                self.name(handle as Word, kind, memory)
            })
        };
        match kind {
            Kind::Handles(kind) => handles(encoder, self.count_before(index), kind),
            Kind::WaitList => handles(encoder, self.count_before(index), ObjectKind::Event),
            Kind::HandlesOut(kind) if succeeded => handles(encoder, outcome.handles_given, kind),
            Kind::UintOut if succeeded => uints(encoder, 1),
            Kind::SizeOut if succeeded => longs(encoder, 1),
            Kind::Pointers => longs(encoder, self.count_before(index)),
            Kind::Uints => uints(encoder, self.count_before(index)),
            Kind::Origin | Kind::Region => longs(encoder, 3),
            Kind::BufferRegion => longs(encoder, 2),
            Kind::ImageFormat => uints(encoder, 2),
            // The type is a `cl_uint`, and padding follows it.
            Kind::ImageDesc => list::<8>(encoder, memory, address, 7, |item, word| {
                if item == 0 { word & 0xffff_ffff } else { word }
            }),
            Kind::Properties => memory::properties(address).map(|properties| {
                encoder.list(properties.len(), false);
                properties.into_iter().for_each(|word| encoder.int(word));
            }),
            Kind::Text => memory.text(address, MAX_TEXT).map(|text| encoder.text(&text)),
            _ => None,
        }
    }
}

/// That of a call which succeeded, outside any other.
#[inline(always)]
pub(super) fn head(function: FunctionId, span: &Range<Ticks>) -> Call<'static> {
    // A thread that moves to another core can see the counter step back a little.
    let (start, end) = (span.start, span.end.max(span.start));
    Call { function, start, end, depth: 0, error: None, stack: None, command: None, body: &[] }
}

/// Has `contents` write what lies at `address`, or else says why there is nothing.
#[inline(always)]
fn pointer<R: Room + ?Sized>(
    encoder: &mut Encoder<'_, R>,
    address: Word,
    contents: impl FnOnce(&mut Encoder<'_, R>) -> Option<()>,
) {
    if address == 0 {
        encoder.absent(Absent::Null);
    } else if contents(encoder).is_none() {
        encoder.absent(Absent::Unknown);
    }
}

#[inline(always)]
pub(super) fn sizes<R: Room + ?Sized>(
    encoder: &mut Encoder<'_, R>,
    address: Word,
    count: u32,
    memory: Memory,
) {
    pointer(
        encoder,
        address,
        #[inline(always)]
        |encoder| list::<8>(encoder, memory, address, count as usize, |_, size| size),
    );
}

/// The value of a kernel's argument, from its address and size.
#[inline(always)]
pub(super) fn argument<R: Room + ?Sized>(
    encoder: &mut Encoder<'_, R>,
    session: &Session,
    argument: Argument,
    (address, size): (Word, usize),
    memory: Memory,
) {
    pointer(
        encoder,
        address,
        #[inline(always)]
        |encoder| {
            match (argument.object(), size) {
                (Some(object), _) => encoder.object_arg(object),
                _ if session.settings.private => return None,
                // With a constant length, the copy of a common scalar is one instruction.
                (None, 4) => encoder.text(&memory.uint(address, 0)?.to_ne_bytes()),
                (None, 8) => encoder.text(&memory.word(address, 0)?.to_ne_bytes()),
                (None, _) => encoder.text(&memory.bytes(address, size.min(MAX_TEXT + 1))?),
            }
            Some(())
        },
    );
}

#[inline(always)]
pub(super) fn bindings<R: Room + ?Sized>(encoder: &mut Encoder<'_, R>, kernel: &Kernel) {
    // Another thread may be setting arguments, against the rules. The list stays well-formed.
    let count = kernel.bindings().count();
    encoder.list(2 * count, false);
    let mut bindings = kernel.bindings();
    for _ in 0..count {
        let (index, packed) = bindings.next().unwrap_or_default();
        encoder.int(index.into());
        encoder.int(packed);
    }
}

/// Writes a list of numbers of `N` bytes each, through `map`, which gets their place too.
#[inline(always)]
fn list<const N: usize>(
    encoder: &mut Encoder<'_, impl Room + ?Sized>,
    memory: Memory,
    address: Word,
    count: usize,
    map: impl Fn(usize, u64) -> u64,
) -> Option<()> {
    let kept = count.min(MAX_LIST);
    let bytes = memory.bytes(address, kept * N)?;
    encoder.list(kept, kept < count);
    for (index, item) in bytes.as_chunks::<N>().0.iter().enumerate() {
        let mut word = [0; 8];
        word[..N].copy_from_slice(item);
        encoder.int(map(index, u64::from_le_bytes(word)));
    }
    Some(())
}
