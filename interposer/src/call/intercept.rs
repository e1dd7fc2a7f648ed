//! The way of a call from our hook to the driver and back. One routine serves every function, by
//! reading its entry in the table.

use clscope_format::FunctionId;
use clscope_format::api::{Returns, id};

use super::{Invocation, Layout, Outputs, Request, frequent};
use crate::driver::invoke;
use crate::entry::Slot;
use crate::objects::Scope;
use crate::os::memory;
use crate::thread::{Mode, Restore, Thread};
use crate::{Word, cl, contained};

/// # Safety
/// `args` are what a program passed to `function`.
#[inline(always)]
pub unsafe fn intercept<const N: usize>(
    function: FunctionId,
    slot: &Slot,
    args: [Word; N],
) -> Word {
    // SAFETY: the call is traced, or goes on unchanged.
    unsafe {
        // Where we are both preloaded and a layer, every call comes by again, and so do our own.
        if let (Some(thread), Some((target, _))) = (Thread::known(), slot.known_target()) {
            match (thread.mode.get(), function, &args[..]) {
                (Mode::Inside | Mode::Probing, ..) => return invoke(target, &args),
                (_, id::clSetKernelArg, &[kernel, index, size, value]) => {
                    return frequent::set_argument(kernel, index, size, value, thread, slot);
                }
                (_, id::clEnqueueNDRangeKernel, args) => {
                    return frequent::launch(&std::array::from_fn(|at| args[at]), thread, slot);
                }
                _ => {}
            }
        }
        trace(function, slot, &{ args })
    }
}

/// # Safety
/// As for `intercept`.
#[inline(never)]
pub(super) unsafe fn trace(function: FunctionId, slot: &Slot, args: &[Word]) -> Word {
    let Some((target, driver)) = slot.target(function) else {
        return without_loader(function, args);
    };
    let thread = Thread::current();
    if thread.mode.get() != Mode::Program {
        // SAFETY: the call goes on unchanged.
        return unsafe { invoke(target, args) };
    }
    let _mode = Restore::set(&thread.mode, Mode::Inside);
    let Some((session, errno)) = thread.attached() else {
        // SAFETY: as above.
        return unsafe { invoke(target, args) };
    };

    let errno_before = errno.get();
    let call = Invocation { scope: Scope { session, thread, driver }, function, args };
    let outputs = Outputs::default();
    let mut request = Request::new(args, &outputs);
    let start = session.clock.now();
    contained(|| call.prepare(&mut request, start));

    errno.set(errno_before);
    let inside = thread.enter(thread.depth.get(), function, start);
    // SAFETY: each changed argument points to `outputs` or is a callback of the same signature.
    let result = unsafe { call.perform(target, &request) };
    drop(inside);
    let end = if request.recorded { session.clock.now() } else { start };
    // SAFETY: the same contract.
    unsafe { call.finish(&request, result, start..end) }
}

/// Answers as a loader without drivers does.
#[cold]
fn without_loader(function: FunctionId, args: &[Word]) -> Word {
    if let Some(index) = Layout::of(function).error {
        // SAFETY: it is `errcode_ret`.
        unsafe { memory::store(args[index], cl::PLATFORM_NOT_FOUND) };
    }
    if function.info().returns == Returns::Status { cl::PLATFORM_NOT_FOUND as Word } else { 0 }
}
