//! The program's callbacks, which the driver reaches through us.
//!
//! That records each as a span, lets the calls made inside one be told from the driver's own, and
//! fetches a command's times before the program hears that it is over.

use std::sync::atomic::Ordering::Relaxed;

use clscope_format::api::{CallbackKind, Kind, id};
use clscope_format::{FunctionId, ObjectKind};

use super::{Invocation, Outcome, Request};
use crate::driver::{Driver, invoke};
use crate::objects::{Scope, program};
use crate::os::memory::Memory;
use crate::queue::{self, Why};
use crate::thread::{Mode, Restore, Thread};
use crate::{Word, cl};

/// The `user_data` that the driver holds. One whose call fails, or that may fire again, is never
/// freed: no driver says when it has let go.
#[derive(Clone, Copy)]
struct Ticket {
    kind: CallbackKind,
    function: Word,
    user_data: Word,
    driver: &'static Driver,
    /// Programs up to this number are older than the one that is being linked.
    programs_before: u64,
}

/// Puts one of ours in place of the callback at `index`.
pub fn wrap(call: &Invocation<'_>, index: usize, request: &mut Request<'_>) {
    let params = call.function.info().params;
    let Kind::Callback(kind) = params[index].kind else { return };
    if let (CallbackKind::Destructor, Kind::Handle(of)) = (kind, params[0].kind) {
        call.scope
            .session
            .objects
            .node(call.args[0], of)
            .inspect(|node| node.has_destructor.store(true, Relaxed));
    }
    let programs_before =
        if call.function == id::clLinkProgram { request.programs_before } else { 0 };
    let ticket = Ticket {
        kind,
        function: call.args[index],
        user_data: call.args[index + 1],
        driver: call.scope.driver,
        programs_before,
    };
    request.args[index + 1] = Box::into_raw(Box::new(ticket)) as Word;
    request.args[index] = match kind {
        CallbackKind::Build | CallbackKind::Destructor => with_one as *const (),
        CallbackKind::Event => with_two as *const (),
        CallbackKind::ContextError | CallbackKind::SvmFree => with_three as *const (),
    } as Word;
}

macro_rules! trampolines {
    ($($name:ident($($arg:ident),*);)*) => {$(
        unsafe extern "C-unwind" fn $name($($arg: Word,)* ticket: *mut Ticket) {
            // SAFETY: the driver passes back the ticket that `wrap` gave it with this function.
            unsafe { run(ticket, &[$($arg),*]) }
        }
    )*};
}

trampolines! {
    with_one(first);
    with_two(first, second);
    with_three(first, second, third);
}

unsafe fn run(held: *mut Ticket, args: &[Word]) {
    // SAFETY: the ticket is alive, and one of these kinds fires only once.
    let ticket = unsafe {
        match (*held).kind {
            CallbackKind::Event | CallbackKind::Destructor | CallbackKind::SvmFree => {
                *Box::from_raw(held)
            }
            CallbackKind::Build | CallbackKind::ContextError => *held,
        }
    };
    let thread = Thread::current();
    if ticket.kind == CallbackKind::ContextError && thread.mode.get() == Mode::Probing {
        return;
    }
    let mut passed = [ticket.user_data; 4];
    passed[..args.len()].copy_from_slice(args);
    let program = || {
        let _mode = Restore::set(&thread.mode, Mode::Program);
        // SAFETY: this is the call that the driver would have made.
        unsafe { invoke(ticket.function, &passed) };
    };

    let function = ticket.span();
    let entered = thread.aside(|session| {
        let scope = Scope { session, thread, driver: ticket.driver };
        ticket.before(scope, args);
        let start = session.clock.now();
        (scope, start, session.control.is_recording(session, start) && !session.settings.no_calls)
    });
    let Some((scope, start, recorded)) = entered else { return program() };
    let call = Invocation { scope, function, args: &args[..function.info().params.len()] };
    let inside = thread.enter(thread.depth.get(), function, start);
    program();
    drop(inside);
    let end = scope.session.clock.now();
    if recorded {
        thread.aside(|_| call.record(&Outcome::new(0, None, Memory::Suspect), start..end));
    }
}

impl Ticket {
    fn span(&self) -> FunctionId {
        match self.kind {
            CallbackKind::Event => id::event_callback,
            CallbackKind::Build => id::build_callback,
            CallbackKind::Destructor => id::destructor_callback,
            CallbackKind::ContextError => id::context_error_callback,
            CallbackKind::SvmFree => id::svm_free_callback,
        }
    }

    /// Takes what we need first, since the program may release the object in its callback.
    fn before(&self, scope: Scope, args: &[Word]) {
        match (self.kind, args) {
            (CallbackKind::Event, &[event, status]) if status as i32 <= cl::COMPLETE => {
                if let Some(reach) = queue::reach_of(scope.session, event) {
                    queue::collect(scope, reach, Why::Finished { waited: false });
                }
            }
            (CallbackKind::Build, &[handle]) if handle != 0 => {
                program::record_build(
                    scope,
                    handle,
                    scope.meet(handle, ObjectKind::Program, self.programs_before),
                );
            }
            _ => {}
        }
    }
}
