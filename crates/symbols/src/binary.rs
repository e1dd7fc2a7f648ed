//! The debug information and the symbol table of one file.

use std::env;
use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use addr2line::{Loader, demangle_auto};
use object::{Object, ReadCache};

/// One function at an address. An unknown text is empty and an unknown line is 0.
#[derive(Debug, Default)]
pub struct Frame {
    pub function: String,
    pub file: String,
    pub line: u32,
}

pub struct Binary {
    own: Loader,
    /// The file to which `objcopy --only-keep-debug` moved its debug information.
    separate: Option<Loader>,
}

impl Binary {
    pub fn open(path: &Path) -> Option<Self> {
        let own = load(path)?;
        Some(Self { own, separate: debug_file(path).and_then(|path| load(&path)) })
    }

    /// The functions at an address of the file, innermost first.
    pub fn frames(&self, address: u64) -> Vec<Frame> {
        let loaders = || std::iter::once(&self.own).chain(&self.separate);
        let mut frames = loaders()
            .map(|loader| dwarf_frames(loader, address))
            .find(|frames| !frames.is_empty())
            .unwrap_or_default();
        if frames.last().is_none_or(|outermost| outermost.function.is_empty())
            && let Some(symbol) = loaders().find_map(|loader| loader.find_symbol(address))
        {
            let function = demangle_auto(symbol.into(), None).into_owned();
            let outermost = frames.pop().unwrap_or_default();
            frames.push(Frame { function, ..outermost });
        }
        frames
    }
}

/// Opening anything but a regular file could block.
fn load(path: &Path) -> Option<Loader> {
    path.is_file().then(|| Loader::new(path).ok())?
}

fn dwarf_frames(loader: &Loader, address: u64) -> Vec<Frame> {
    let Ok(mut found) = loader.find_frames(address) else { return Vec::new() };
    let frames = std::iter::from_fn(|| found.next().ok()?).map(|frame| {
        let function = frame.function.and_then(|name| Some(name.demangle().ok()?.into_owned()));
        let location = frame.location.as_ref();
        Frame {
            function: function.unwrap_or_default(),
            file: location.and_then(|location| location.file).unwrap_or_default().to_owned(),
            line: location.and_then(|location| location.line).unwrap_or(0),
        }
    });
    frames.collect()
}

/// Where distributions install debug information, or the folder that `CLSCOPE_DEBUG_DIR` names.
fn debug_root() -> PathBuf {
    env::var_os("CLSCOPE_DEBUG_DIR").map_or_else(|| "/usr/lib/debug".into(), PathBuf::from)
}

/// Looks where GDB does: under the build id, and then under the name in `.gnu_debuglink`.
fn debug_file(path: &Path) -> Option<PathBuf> {
    let (build_id, link) = identify(path)?;
    let (root, mut candidates) = (debug_root(), Vec::new());
    if let Some((first, rest)) = build_id.as_deref().and_then(<[u8]>::split_first) {
        let rest: String = rest.iter().map(|byte| format!("{byte:02x}")).collect();
        candidates.push(root.join(format!(".build-id/{first:02x}/{rest}.debug")));
    }
    if let (Some(link), Some(folder)) = (link, path.parent()) {
        let mirror = root.join(folder.strip_prefix("/").unwrap_or(folder));
        candidates.extend([folder, &folder.join(".debug"), &mirror].map(|at| at.join(&link)));
    }
    // One left over from an earlier build would name the wrong lines.
    candidates.into_iter().find(|candidate: &PathBuf| {
        candidate != path && identify(candidate).is_some_and(|found| found.0 == build_id)
    })
}

/// A file's build id, and the name of its debug file.
fn identify(path: &Path) -> Option<(Option<Vec<u8>>, Option<PathBuf>)> {
    let cache = ReadCache::new(path.is_file().then(|| File::open(path).ok())??);
    let file = object::File::parse(&cache).ok()?;
    let link = file.gnu_debuglink().ok().flatten().map(|link| OsStr::from_bytes(link.0).into());
    Some((file.build_id().ok().flatten().map(<[u8]>::to_vec), link))
}
