//! The folder that the traced processes write their parts to.

use std::ffi::CString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use clscope_format::names::{is_trace, parts_of};
use clscope_format::settings::PAUSE_FILE;

/// Locked by the `record` that owns the folder.
pub const LOCK: &str = "lock";

pub struct Parts {
    /// An absolute path, on a local disk.
    pub folder: PathBuf,
    /// `TRACE.parts`, where that is only a link to the folder.
    link: Option<PathBuf>,
    /// What an earlier recording left under the same name, moved aside.
    pub earlier: Option<PathBuf>,
    _lock: File,
}

impl Parts {
    /// Makes `TRACE.parts`. It fails with `ResourceBusy` if another recording has that name.
    pub fn beside(trace: &Path) -> io::Result<Self> {
        let (name, parent) = (parts_of(trace), trace.parent().unwrap_or(trace));
        fs::create_dir_all(parent)?;
        // Shared mappings of network files are slow, and need not survive a crash.
        let remote = is_remote(parent);
        let mut parts = Self::inside(&if remote { local_folder() } else { parent.into() })?;
        let placed = parts.take_name(&name, remote);
        if placed.is_err() {
            parts.abandon(&name);
        }
        placed.map(|()| parts)
    }

    /// For a trace whose own folder cannot be written.
    pub fn temporary() -> io::Result<Self> {
        Self::inside(&local_folder())
    }

    fn inside(parent: &Path) -> io::Result<Self> {
        let folder =
            tempfile::Builder::new().prefix("clscope-").suffix(".parts").tempdir_in(parent)?;
        let lock = File::create(folder.path().join(LOCK))?;
        try_lock(&lock);
        Ok(Self { folder: folder.keep(), link: None, earlier: None, _lock: lock })
    }

    fn take_name(&mut self, name: &Path, remote: bool) -> io::Result<()> {
        if name.symlink_metadata().is_ok() {
            let is_ours =
                |file: &Path| file.ends_with(LOCK) || file.ends_with(PAUSE_FILE) || is_trace(file);
            let foreign = name.is_file() || entries(name).iter().any(|file| !is_ours(file));
            if foreign || entries(name).iter().any(|file| is_in_use(file)) {
                return Err(ErrorKind::ResourceBusy.into());
            }
            let aside = name.with_extension(format!("{}.parts", std::process::id()));
            fs::rename(name, &aside)?;
            self.earlier = Some(aside);
        }
        let placed = if remote {
            std::os::unix::fs::symlink(&self.folder, name)
        } else {
            fs::rename(&self.folder, name)
        };
        match placed {
            Ok(()) if remote => self.link = Some(name.into()),
            Ok(()) => self.folder = name.into(),
            Err(_) if name.symlink_metadata().is_ok() => return Err(ErrorKind::ResourceBusy.into()),
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Whether someone has deleted the folder, as a build script that cleans up may.
    pub fn was_removed(&self) -> bool {
        !self.folder.join(LOCK).exists()
    }

    /// Removes the folder, unless a part is left in it.
    pub fn remove(&self) {
        fs::remove_file(self.folder.join(LOCK)).ok();
        set_paused(&self.folder, false).ok();
        if fs::remove_dir(&self.folder).is_ok() {
            self.link.as_ref().map(fs::remove_file);
        }
    }

    /// Puts things back as they were, for a recording that does not start.
    pub fn abandon(&self, name: &Path) {
        self.remove();
        self.earlier.as_ref().map(|earlier| fs::rename(earlier, name));
    }
}

/// Says whether processes that start from now on are paused.
pub fn set_paused(folder: &Path, paused: bool) -> io::Result<()> {
    let file = folder.join(PAUSE_FILE);
    match (paused, file.exists()) {
        (true, false) => fs::write(file, ""),
        (false, true) => fs::remove_file(file),
        _ => Ok(()),
    }
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.sort();
    files
}

pub fn list(folder: &Path) -> Vec<PathBuf> {
    entries(folder).into_iter().filter(|file| is_trace(file)).collect()
}

/// A process holds a lock on its part for as long as it runs.
pub fn is_in_use(file: &Path) -> bool {
    File::open(file).is_ok_and(|file| !try_lock(&file))
}

/// False only if another holds a lock.
fn try_lock(file: &File) -> bool {
    // SAFETY: the descriptor is open.
    let status = unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) };
    status == 0 || io::Error::last_os_error().kind() != ErrorKind::WouldBlock
}

fn local_folder() -> PathBuf {
    let all = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into(), "/dev/shm".into()];
    all.into_iter()
        .find(|folder| folder.is_absolute() && folder.is_dir() && !is_remote(folder))
        .unwrap_or_else(std::env::temp_dir)
}

fn is_remote(folder: &Path) -> bool {
    /// NFS, SMB (three kinds), Lustre, GPFS, BeeGFS, Ceph, PanFS, AFS (two), 9P, WekaFS and FUSE.
    const TYPES: [u32; 14] = [
        0x6969,
        0x517b,
        0xff53_4d42,
        0xfe53_4d42,
        0x0bd0_0bd0,
        0x4750_4653,
        0x1983_0326,
        0x00c3_6400,
        0xaad7_aaea,
        0x5346_414f,
        0x6b41_4653,
        0x0102_1997,
        0x1803_1977,
        0x6573_5546,
    ];
    let Ok(name) = CString::new(folder.as_os_str().as_bytes()) else { return false };
    // SAFETY: `statfs` is plain data, and the name is a C string.
    unsafe {
        let mut status = std::mem::zeroed();
        libc::statfs(name.as_ptr(), &mut status) == 0 && TYPES.contains(&(status.f_type as u32))
    }
}
