//! All that depends on the operating system or the processor.

pub mod clock;
pub mod dlsym;
pub mod fault;
pub mod file;
pub mod memory;
mod message;
pub mod modules;
pub mod process;
pub mod sanitizer;
pub mod tls;
pub mod unwind;

pub use message::{remember_stderr, say};
