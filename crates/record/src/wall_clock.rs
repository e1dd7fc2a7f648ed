//! How far this host's wall clock may be off, which is how well hosts can be lined up.

use clscope_format::host::Rank;

/// The kernel's estimate in nanoseconds. There is none where nothing keeps the clock in step.
///
/// Some system call filters kill a process that asks, as they do one that sets the clock. So the
/// traced program never asks, and under a filter only the `record` of an MPI rank does.
pub fn error_ns(rank: Option<Rank>) -> Option<u64> {
    // SAFETY: `timex` is plain data, and with no modes set the call only fills it.
    let status = unsafe {
        let mut status: libc::timex = std::mem::zeroed();
        let may_ask = rank.is_some() || libc::prctl(libc::PR_GET_SECCOMP) <= 0;
        let is_in_step = may_ask && ![-1, libc::TIME_ERROR].contains(&libc::adjtimex(&mut status));
        is_in_step.then_some(status)?
    };
    // systemd-timesyncd makes no estimate, and leaves only the kernel's growing bound.
    let microseconds = if status.esterror > 0 { status.esterror } else { status.maxerror };
    Some(u64::try_from(microseconds).ok()?.max(1) * 1000)
}
