//! Reads what a program's pointers point to.

use std::borrow::Cow;
use std::ffi::CStr;

use crate::Word;

const PAGE: usize = 4096;

/// How far a call's pointers can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    /// The driver has accepted them.
    Trusted,
    /// They may point anywhere, so the kernel does the reading.
    Suspect,
}

impl Memory {
    #[inline(always)]
    pub fn bytes<'a>(self, address: Word, length: usize) -> Option<Cow<'a, [u8]>> {
        match self {
            _ if address == 0 => None,
            // SAFETY: the driver has read or written the same bytes, and the call has not returned.
            Self::Trusted => Some(Cow::Borrowed(unsafe {
                std::slice::from_raw_parts(address as *const u8, length)
            })),
            Self::Suspect => copied(address, length).map(Cow::Owned),
        }
    }

    /// Item `index` of an array of 64-bit numbers.
    #[inline(always)]
    pub fn word(self, address: Word, index: usize) -> Option<Word> {
        self.item(address, index).map(Word::from_ne_bytes)
    }

    /// The items of such an array, as far as they can be read.
    pub fn words(self, (address, count): (Word, usize)) -> impl Iterator<Item = Word> {
        (0..count).map_while(move |item| self.word(address, item))
    }

    #[inline(always)]
    pub fn uint(self, address: Word, index: usize) -> Option<u32> {
        self.item(address, index).map(u32::from_ne_bytes)
    }

    #[inline(always)]
    fn item<const N: usize>(self, address: Word, index: usize) -> Option<[u8; N]> {
        let address = (address != 0).then_some(address.wrapping_add(index * N))?;
        self.bytes(address, N)?.first_chunk().copied()
    }

    /// A C string, or more than `limit` bytes of it.
    pub fn text<'a>(self, address: Word, limit: usize) -> Option<Cow<'a, [u8]>> {
        if self == Self::Trusted && address != 0 {
            // SAFETY: as in `bytes`.
            return Some(unsafe { CStr::from_ptr(address as *const _) }.to_bytes().into());
        }
        let mut text = Vec::new();
        while text.len() <= limit {
            let at = address.wrapping_add(text.len());
            let piece = self.bytes(at, PAGE - at % PAGE)?;
            let end = piece.iter().position(|byte| *byte == 0);
            text.extend_from_slice(&piece[..end.unwrap_or(piece.len())]);
            if end.is_some() {
                break;
            }
        }
        Some(text.into())
    }
}

/// A list of names and values, without its closing 0. A driver may stop reading at a name that it
/// does not know, so such a list is never trusted.
pub fn properties(address: Word) -> Option<Vec<u64>> {
    const LIMIT: usize = 256;
    let mut list = Vec::new();
    while list.len() < LIMIT {
        match Memory::Suspect.word(address, list.len())? {
            0 => return Some(list),
            name => {
                list.extend([name as u64, Memory::Suspect.word(address, list.len() + 1)? as u64])
            }
        }
    }
    None
}

#[cold]
fn copied(address: Word, length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length];
    copy(address, &mut bytes).then_some(bytes)
}

/// Fills `into` from `address`, unless some of that memory cannot be read.
pub fn copy(address: Word, into: &mut [u8]) -> bool {
    let local = libc::iovec { iov_base: into.as_mut_ptr().cast(), iov_len: into.len() };
    let remote = libc::iovec { iov_base: address as *mut _, iov_len: into.len() };
    // SAFETY: the kernel checks the source, and `into` is writable. The raw call keeps a
    // sanitizer from judging the source.
    let copied = unsafe {
        libc::syscall(
            libc::SYS_process_vm_readv,
            libc::gettid(),
            &local,
            1usize,
            &remote,
            1usize,
            0usize,
        )
    };
    match copied {
        -1 if std::io::Error::last_os_error().raw_os_error() != Some(libc::EFAULT) => {
            copy_through_pipe(address, into)
        }
        _ => copied as usize == into.len(),
    }
}

/// For containers that forbid `process_vm_readv`.
#[cold]
fn copy_through_pipe(address: Word, into: &mut [u8]) -> bool {
    let _guard = super::file::Uninterrupted::new();
    let Ok((mut reader, writer)) = std::io::pipe() else { return false };
    into.chunks_mut(PAGE).enumerate().all(|(index, piece)| {
        let (descriptor, source) =
            (std::os::fd::AsRawFd::as_raw_fd(&writer), address.wrapping_add(index * PAGE));
        // SAFETY: the kernel checks the source. An empty pipe takes a page without blocking.
        let written = unsafe { libc::syscall(libc::SYS_write, descriptor, source, piece.len()) };
        written as usize == piece.len() && std::io::Read::read_exact(&mut reader, piece).is_ok()
    })
}

/// Stores a result where the program asked for it, if it did.
///
/// # Safety
/// The driver would have written the same place.
#[inline(always)]
pub unsafe fn store<T>(address: Word, value: T) {
    if address != 0 {
        // SAFETY: by this function's contract.
        unsafe { (address as *mut T).write_unaligned(value) };
    }
}
