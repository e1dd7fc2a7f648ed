//! Where an export or a merge goes. A file takes its name only once it is whole.

use std::ffi::CString;
use std::fs::{self, File, Permissions};
use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// Dropping it before `commit` leaves the destination as it was.
pub struct Output {
    file: File,
    /// `None` for a stream, which is written in place.
    destination: Option<PathBuf>,
    /// A file without a name vanishes even if the process is killed, but not all file systems
    /// have them.
    draft: Option<TempPath>,
}

impl Output {
    /// `-` is standard output. Fails if `path` is one of the `inputs`, under whatever name.
    pub fn create(path: &Path, inputs: &[impl AsRef<Path>]) -> io::Result<Self> {
        let stream = |file| Self { file, destination: None, draft: None };
        if path == Path::new("-") {
            return Ok(stream(io::stdout().as_fd().try_clone_to_owned()?.into()));
        }
        let identity = |path: &Path| path.metadata().map(|it| (it.dev(), it.ino())).ok();
        let old = path.metadata().ok();
        if old.is_some() && inputs.iter().any(|input| identity(input.as_ref()) == identity(path)) {
            return Err(io::Error::other("it is being read; name another file with -o"));
        }
        let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];
        if old.as_ref().is_some_and(|old| !old.is_file())
            || is_descriptor.iter().any(|prefix| path.starts_with(prefix))
        {
            return File::options().append(true).open(path).map(stream);
        }
        if path.as_os_str().as_bytes().ends_with(b"/") {
            return Err(io::ErrorKind::IsADirectory.into());
        }

        let destination = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = folder(&destination);
        fs::create_dir_all(folder)?;
        let unnamed = File::options().write(true).custom_flags(libc::O_TMPFILE).open(folder);
        let (file, draft) = match unnamed {
            Ok(file) if proc_path(&file).exists() => (file, None),
            // A named draft would fail too, under a name that means nothing to the user.
            Err(error) if matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem) => {
                return Err(error);
            }
            _ => {
                let mode = Permissions::from_mode(0o666);
                let (file, draft) = drafts().permissions(mode).tempfile_in(folder)?.into_parts();
                (file, Some(draft))
            }
        };
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { file, destination: Some(destination), draft })
    }

    pub fn is_terminal(&self) -> bool {
        io::IsTerminal::is_terminal(&self.file)
    }

    /// As `commit`, but a file that is replaced stays as `FILE.old`.
    pub fn commit_keeping_old(self) -> io::Result<()> {
        if let Some(old) = self.destination.as_ref().filter(|path| path.exists()) {
            let mut name = old.clone().into_os_string();
            name.push(".old");
            fs::rename(old, name)?;
        }
        self.commit()
    }

    pub fn commit(self) -> io::Result<()> {
        let Some(destination) = self.destination else { return Ok(()) };
        let draft = match self.draft {
            Some(draft) => {
                // A network file system may report a full disk no sooner than this.
                self.file.sync_data()?;
                draft
            }
            None => drafts()
                .make_in(folder(&destination), |name| link(&self.file, name))?
                .into_temp_path(),
        };
        Ok(draft.persist(destination)?)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn drafts() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".clscope-draft-");
    builder
}

fn proc_path(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn link(file: &File, name: &Path) -> io::Result<()> {
    let text = |path: &Path| CString::new(path.as_os_str().as_bytes());
    let (from, to, here) = (text(&proc_path(file))?, text(name)?, libc::AT_FDCWD);
    // SAFETY: both texts end in NUL and outlive the call.
    match unsafe { libc::linkat(here, from.as_ptr(), here, to.as_ptr(), libc::AT_SYMLINK_FOLLOW) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
