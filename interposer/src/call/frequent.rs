//! Short ways for the two calls that programs make more than all others together.
//!
//! Each does what `trace` would, in a third of the instructions, and leaves to the general code all
//! that is rare: an object that is new to us, a failure, a pause, or the end of a chunk.

use std::ops::Range;

use clscope_format::api::{CommandKind, id};
use clscope_format::{
    Absent, Call, Encoder, Enqueued, FunctionId, Handle, ObjectKind, Ticks, Window,
};

use super::intercept::trace;
use super::{Invocation, Outcome, Outputs, Request, params};
use crate::driver::invoke;
use crate::entry::Slot;
use crate::objects::{Argument, Scope};
use crate::os::memory::{self, Memory};
use crate::os::process::Errno;
use crate::queue::{self, Accepted, Plan};
use crate::thread::{Mode, Restore, Thread};
use crate::{Word, contained};

/// A call that may take its short way.
#[derive(Clone, Copy)]
struct Begun {
    scope: Scope,
    errno: Errno,
    target: Word,
    start: Ticks,
}

impl Begun {
    #[inline(always)]
    fn new(thread: &'static Thread, slot: &Slot) -> Option<Self> {
        let ((target, driver), (session, errno)) = (slot.known_target()?, thread.session()?);
        let start = (session.is_plain && thread.depth.get() == 0).then(|| session.clock.now())?;
        let scope = Scope { session, thread, driver };
        session.control.goes_on_recording(start).then_some(Self { scope, errno, target, start })
    }

    /// Has the driver make the call.
    #[inline(always)]
    unsafe fn perform(self, function: FunctionId, args: &[Word]) -> (Word, Range<Ticks>) {
        let inside = self.scope.thread.enter(0, function, self.start);
        // SAFETY: by the contract of `intercept`.
        let result = unsafe { invoke(self.target, args) };
        drop(inside);
        (result, self.start..self.scope.session.clock.now())
    }

    /// Writes the record of a call that succeeded, unless `body` or the chunk's room gives out.
    #[inline(always)]
    fn write(
        self,
        function: FunctionId,
        span: &Range<Ticks>,
        command: Option<Enqueued>,
        body: impl FnOnce(&mut Encoder<'_, Window>),
    ) -> bool {
        let head = Call { command, ..params::head(function, span) };
        self.scope.thread.with_stream(
            #[inline(always)]
            |stream| {
                stream.try_write(
                    #[inline(always)]
                    |encoder, deltas| {
                        encoder.call(&head, deltas);
                        body(encoder);
                    },
                )
            },
        )
    }
}

/// # Safety
/// As for `intercept`. The arguments come first, so that they stay in their registers.
#[inline(never)]
pub(super) unsafe extern "C-unwind" fn set_argument(
    kernel: Word,
    index: Word,
    size: Word,
    value: Word,
    thread: &'static Thread,
    slot: &Slot,
) -> Word {
    const FUNCTION: FunctionId = id::clSetKernelArg;
    let args = || [kernel, index, size, value];
    let Some(call) = Begun::new(thread, slot) else {
        // SAFETY: the same contract.
        return unsafe { trace_slowly(FUNCTION, slot, &args()) };
    };
    let _mode = Restore::set(&thread.mode, Mode::Inside);
    // SAFETY: the same contract.
    let (result, span) = unsafe { call.perform(FUNCTION, &args()) };

    // Nothing here can panic, or change `errno`.
    let session = call.scope.session;
    if result as i32 == 0
        && let Some((node, object)) = session.objects.find(kernel, ObjectKind::Kernel)
        && let Some(kernel) = node.kernel.get()
    {
        let argument = Argument::of(&session.objects, size, value);
        kernel.bind(index as u32, argument.binding());
        let body = |encoder: &mut Encoder<'_, Window>| {
            encoder.int(object.pack());
            encoder.int((index as u32).into());
            encoder.int(size as u64);
            params::argument(encoder, session, argument, (value, size), Memory::Trusted);
        };
        if session.settings.no_calls || call.write(FUNCTION, &span, None, body) {
            return result;
        }
    }
    // SAFETY: the same contract.
    unsafe { finish_slowly(call.scope, FUNCTION, &args(), (None, 0), result, span) }
}

/// # Safety
/// As for `intercept`.
#[inline(never)]
pub(super) unsafe fn launch(args: &[Word; 9], thread: &'static Thread, slot: &Slot) -> Word {
    const FUNCTION: FunctionId = id::clEnqueueNDRangeKernel;
    let &[queue, kernel, dimensions, offset, global, local, count, waits, event_out] = args;
    let known = Begun::new(thread, slot).and_then(
        #[inline(always)]
        |call| {
            let session = call.scope.session;
            let (node, object) = session.objects.find(kernel, ObjectKind::Kernel)?;
            let (queue, kernel) = (queue::of(session, queue)?, node.kernel.get()?);
            let entry =
                kernel.entry.get().filter(|it| it.selected && it.is_described_for(queue))?;
            Some((call, queue, object, kernel, entry))
        },
    );
    let Some((call, queue, object, kernel, entry)) = known else {
        // SAFETY: the same contract.
        return unsafe { trace_slowly(FUNCTION, slot, args) };
    };
    let _mode = Restore::set(&thread.mode, Mode::Inside);
    let scope = call.scope;
    let (plan, event) = (Plan::new(scope, queue, &entry.launches, true), Outputs::default().event);
    let mut passed = *args;
    if plan.timed || event_out != 0 {
        passed[8] = event.as_ptr() as Word;
    }
    // SAFETY: the same contract, and the event goes to a variable of ours.
    let (result, span) = unsafe { call.perform(FUNCTION, &passed) };
    let event = event.get();
    if result as i32 != 0 {
        // SAFETY: the same contract.
        return unsafe { finish_slowly(scope, FUNCTION, args, (Some(plan), event), result, span) };
    }

    let errno = call.errno.get();
    contained(
        #[inline(always)]
        move || {
            let taken = (event != 0 && event_out != 0)
                .then(|| scope.session.objects.add(event, ObjectKind::Event));
            let made = taken.map_or(Handle::Null, |(_, event)| Handle::Object(event));
            let (command, own) = plan.add(
                scope,
                Accepted {
                    kind: CommandKind::Kernel,
                    detail: entry.object.number,
                    recorded: true,
                    blocking: false,
                    event,
                    taken: taken.map(|(node, _)| node),
                    waits: (waits, count as u32 as usize),
                },
            );
            let body = |encoder: &mut Encoder<'_, Window>| {
                encoder.int(queue.object.pack());
                encoder.int(object.pack());
                encoder.int((dimensions as u32).into());
                params::sizes(encoder, offset, dimensions as u32, Memory::Trusted);
                params::sizes(encoder, global, dimensions as u32, Memory::Trusted);
                params::sizes(encoder, local, dimensions as u32, Memory::Trusted);
                encoder.int((count as u32).into());
                encoder.absent(Absent::Null);
                encoder.handle(made);
                params::bindings(encoder, kernel);
            };
            if waits != 0 || !call.write(FUNCTION, &span, Some(command), body) {
                let outcome = Outcome::new(result, None, Memory::Trusted);
                let outcome = Outcome { command: Some(command), made, ..outcome };
                Invocation { scope, function: FUNCTION, args }.record(&outcome, span);
            }
            queue::poll_sometimes(scope, own);
        },
    );
    if event != 0 {
        // SAFETY: the driver would have put the event there.
        unsafe { memory::store(event_out, event) };
    }
    call.errno.set(errno);
    result
}

#[cold]
#[inline(never)]
unsafe fn trace_slowly(function: FunctionId, slot: &Slot, args: &[Word]) -> Word {
    // SAFETY: by the contract of `intercept`.
    unsafe { trace(function, slot, args) }
}

/// Hands a call that the driver has had to the general code, with the plan and event of its command.
#[cold]
unsafe fn finish_slowly(
    scope: Scope,
    function: FunctionId,
    args: &[Word],
    (plan, event): (Option<Plan>, Word),
    result: Word,
    span: Range<Ticks>,
) -> Word {
    let outputs = Outputs { event: event.into(), ..Outputs::default() };
    let request = Request { recorded: true, plan, ..Request::new(args, &outputs) };
    // SAFETY: by the contract of `intercept`.
    unsafe { Invocation { scope, function, args }.finish(&request, result, span) }
}
