//! ThreadSanitizer sees our calls of `malloc` and `memcpy`, but not the locks around them, and
//! would fail the program for races that do not exist.

use std::ffi::{c_char, c_int};

use super::modules::Library;
use crate::Word;
use crate::shared::{Link, leak};

type Annotation = unsafe extern "C" fn(*const c_char, c_int);

/// The functions that begin and end a stretch that the sanitizer ignores.
static IGNORE: Link<[Annotation; 2]> = Link::new();

pub fn detect() {
    let find = |name| {
        let address = Library::GLOBAL.find(name)?;
        // SAFETY: that is the signature of both functions.
        Some(unsafe { std::mem::transmute::<Word, Annotation>(address) })
    };
    if let (Some(begin), Some(end)) =
        (find("AnnotateIgnoreWritesBegin"), find("AnnotateIgnoreWritesEnd"))
    {
        IGNORE.set(Some(leak([begin, end])));
    }
}

pub fn is_present() -> bool {
    IGNORE.get().is_some()
}

/// `work` must not unwind.
#[inline(always)]
pub fn unwatched<T>(work: impl FnOnce() -> T) -> T {
    let ignore = IGNORE.get();
    // SAFETY: they take a file name and a line.
    let call =
        |which: usize| ignore.map(|functions| unsafe { functions[which](c"clscope".as_ptr(), 0) });
    call(0);
    let result = work();
    call(1);
    result
}
