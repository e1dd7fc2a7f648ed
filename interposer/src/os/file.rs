//! A file that is written and mapped, while no descriptor stays open for the program to close.

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, ErrorKind, IoSlice};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::ptr::{NonNull, null_mut};

unsafe extern "C" {
    fn pthread_setcancelstate(state: c_int, old: *mut c_int) -> c_int;
}

/// Keeps `pthread_cancel` from ending the thread in one of our own system calls.
pub struct Uninterrupted(c_int);

impl Uninterrupted {
    pub fn new() -> Self {
        const DISABLE: c_int = 1;
        let mut old = 0;
        // SAFETY: `old` is writable.
        unsafe { pthread_setcancelstate(DISABLE, &mut old) };
        Self(old)
    }
}

impl Drop for Uninterrupted {
    fn drop(&mut self) {
        // SAFETY: the state came from the same function.
        unsafe { pthread_setcancelstate(self.0, &mut 0) };
    }
}

pub struct OutputFile {
    path: PathBuf,
    identity: (u64, u64),
}

impl OutputFile {
    /// Makes a new file, and locks it for as long as this process image lives.
    pub fn create(path: &Path) -> io::Result<Self> {
        let _guard = Uninterrupted::new();
        let file = File::options().read(true).write(true).create_new(true).open(path)?;
        // SAFETY: the mapping is never touched. It only keeps the open file, and so its lock,
        // which tells `record` and readers that the process is still running.
        unsafe {
            libc::flock(file.as_raw_fd(), libc::LOCK_SH);
            let holder =
                libc::mmap(null_mut(), 1, libc::PROT_NONE, libc::MAP_SHARED, file.as_raw_fd(), 0);
            if holder != libc::MAP_FAILED {
                libc::madvise(holder, 1, libc::MADV_DONTFORK);
            }
        }
        Ok(Self { path: path.into(), identity: identity(&file)? })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the pieces one after another.
    pub fn write(&self, offset: u64, pieces: [&[u8]; 2]) -> io::Result<()> {
        let _guard = Uninterrupted::new();
        self.open_and_write(offset, pieces).map(drop)
    }

    /// Maps `bytes` for good. Writing them first reserves their space: a full disk would otherwise
    /// be a SIGBUS in the program.
    pub fn map(&self, offset: u64, bytes: &[u8]) -> io::Result<NonNull<u8>> {
        let _guard = Uninterrupted::new();
        let file = self.open_and_write(offset, [bytes, &[]])?;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: a new mapping, at an address of the kernel's choice.
        let address = unsafe {
            libc::mmap(
                null_mut(),
                bytes.len(),
                access,
                libc::MAP_SHARED,
                file.as_raw_fd(),
                offset as i64,
            )
        };
        NonNull::new(address.cast())
            .filter(|_| address != libc::MAP_FAILED)
            .ok_or_else(io::Error::last_os_error)
    }

    fn open_and_write(&self, mut offset: u64, pieces: [&[u8]; 2]) -> io::Result<File> {
        // Past the limit a write would raise SIGXFSZ.
        if offset + pieces.iter().map(|piece| piece.len() as u64).sum::<u64>() > size_limit() {
            return Err(io::Error::new(
                ErrorKind::FileTooLarge,
                "the file size limit (ulimit -f) is reached",
            ));
        }
        let file = File::options().read(true).write(true).open(&self.path)?;
        if identity(&file)? != self.identity {
            return Err(io::Error::other("another file has taken its name"));
        }
        // In one write the kernel can take one large page for all of it, which saves a quarter.
        let slices = pieces.map(IoSlice::new);
        // SAFETY: an `IoSlice` has the layout of an `iovec`.
        let written =
            unsafe { libc::pwritev(file.as_raw_fd(), slices.as_ptr().cast(), 2, offset as i64) };
        // The rest of a write that was cut short, or else its error.
        let mut done = written.max(0) as usize;
        for piece in pieces {
            let skipped = done.min(piece.len());
            file.write_all_at(&piece[skipped..], offset + skipped as u64)?;
            (offset, done) = (offset + piece.len() as u64, done - skipped);
        }
        Ok(file)
    }
}

fn identity(file: &File) -> io::Result<(u64, u64)> {
    file.metadata().map(|metadata| (metadata.dev(), metadata.ino()))
}

fn size_limit() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: u64::MAX, rlim_max: u64::MAX };
    // SAFETY: `limit` is writable.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur
}
