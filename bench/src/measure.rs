//! The time and memory that a process takes.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use clscope_tests::{Output, Run};

pub const MIB: f64 = (1 << 20) as f64;

#[derive(Clone, Copy)]
pub struct Usage {
    pub seconds: f64,
    /// Summed over the cores, where the process has ended.
    pub busy_seconds: Option<f64>,
    pub peak_bytes: f64,
}

/// Runs a command to its end, with no time limit.
pub fn measure(command: &mut Command) -> Result<(Usage, Output)> {
    let start = Instant::now();
    let running = command.start();
    // SAFETY: all zeros are valid for both structs, which are what the kernel fills in. Only the
    // raw system call gives both the usage and WNOWAIT, which leaves the status for `wait`.
    let (result, usage) = unsafe {
        let (mut info, mut usage): (libc::siginfo_t, libc::rusage) = std::mem::zeroed();
        let (id, how) = (running.child.id(), libc::WEXITED | libc::WNOWAIT);
        (libc::syscall(libc::SYS_waitid, libc::P_PID, id, &mut info, how, &mut usage), usage)
    };
    let seconds = start.elapsed().as_secs_f64();
    ensure!(result == 0, "waitid: {}", std::io::Error::last_os_error());
    let busy =
        [usage.ru_utime, usage.ru_stime].map(|it| it.tv_sec as f64 + it.tv_usec as f64 / 1e6);
    let (busy_seconds, peak_bytes) = (Some(busy[0] + busy[1]), usage.ru_maxrss as f64 * 1024.0);
    Ok((Usage { seconds, busy_seconds, peak_bytes }, running.wait()))
}

/// A size from `/proc/PID/status`, such as `VmRSS`, while the process lives.
pub fn status_bytes(pid: u32, field: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? * 1024.0)
}

/// The size of a file, or of all that a folder holds.
pub fn bytes_in(path: &Path) -> Result<u64> {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| bytes_in(&entry?.path())).sum(),
        Err(_) => Ok(fs::metadata(path)?.len()),
    }
}

/// Removes a file or a folder, so that the kernel does not write it back during the next run.
pub fn discard(path: &Path) -> Result<()> {
    if path.is_dir() {
        fs::remove_dir_all(path)?;
    } else if path.exists() {
        fs::remove_file(path)?;
    }
    Ok(())
}
