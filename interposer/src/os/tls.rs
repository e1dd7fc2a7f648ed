//! One word for each thread, which is quick to reach.
//!
//! On x86-64, Rust reaches a `thread_local` of a library through `__tls_get_addr`. Before glibc 2.39
//! that can stay on its slow path once a later library with thread-local data has been opened, as
//! drivers are. A TLS descriptor takes two instructions where we are preloaded, and still works where
//! a loader opens us. AArch64 uses descriptors anyway.

/// Null until it is set.
#[inline(always)]
pub fn get() -> *const () {
    // SAFETY: the word is this thread's alone.
    unsafe { *word() }
}

pub fn set(value: *const ()) {
    // SAFETY: as in `get`.
    unsafe { *word() = value };
}

#[cfg(target_arch = "x86_64")]
std::arch::global_asm!(
    ".pushsection .tbss, \"awT\", @nobits",
    ".balign 8",
    ".globl clscope_thread_word",
    ".hidden clscope_thread_word",
    "clscope_thread_word: .zero 8",
    ".popsection",
);

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn word() -> *mut *const () {
    let word;
    // SAFETY: this is the ABI's sequence for a descriptor. Its resolver must keep all other
    // registers, but before glibc 2.40 it can spoil the vector ones.
    unsafe {
        std::arch::asm!(
            "lea rax, [rip + clscope_thread_word@TLSDESC]",
            "call [rax + clscope_thread_word@TLSCALL]",
            "add rax, fs:0",
            out("rax") word,
            out("xmm0") _, out("xmm1") _, out("xmm2") _, out("xmm3") _,
            out("xmm4") _, out("xmm5") _, out("xmm6") _, out("xmm7") _,
            out("xmm8") _, out("xmm9") _, out("xmm10") _, out("xmm11") _,
            out("xmm12") _, out("xmm13") _, out("xmm14") _, out("xmm15") _,
            options(pure, nomem),
        );
    }
    word
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn word() -> *mut *const () {
    use std::cell::Cell;
    thread_local! {
        static WORD: Cell<*const ()> = const { Cell::new(std::ptr::null()) };
    }
    WORD.with(Cell::as_ptr)
}
