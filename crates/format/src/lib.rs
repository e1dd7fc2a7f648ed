//! The clscope trace format: records, the table of API functions, and their bytes.
//!
//! A file is a header and then chunks, and a chunk is a run of records from one stream of one
//! process. `docs/format.md` specifies every byte.
//!
//! ```no_run
//! use clscope_format::{Record, Records, TraceFile};
//!
//! let file = TraceFile::open("run.clscope".as_ref())?;
//! let mut reader = file.reader()?;
//! for chunk in file.chunks() {
//!     for record in Records::new(reader.read(chunk)?) {
//!         if let Record::Call(call) = record? {
//!             println!("{}", call.function.name());
//!         }
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The documented items are stable. Hidden ones serve the other clscope crates and may change.

#[doc(hidden)]
pub mod api;
mod call;
#[doc(hidden)]
pub mod chunk;
mod decode;
mod encode;
#[cfg(feature = "files")]
mod file;
#[doc(hidden)]
pub mod host;
mod ids;
#[doc(hidden)]
pub mod key;
#[doc(hidden)]
pub mod names;
mod record;
#[doc(hidden)]
pub mod settings;
mod value;
mod wire;

pub use api::FunctionId;
pub use call::{Binding, Call, Enqueued};
pub use decode::Records;
#[doc(hidden)]
pub use encode::{Deltas, Encoder, Room, Window};
#[cfg(feature = "files")]
pub use file::{Chunk, ChunkReader, FileError, TraceFile};
#[cfg(feature = "files")]
#[doc(hidden)]
pub use file::{Compressor, PackedChunk, Packer, StreamBuilder};
pub use ids::{DeviceTime, Handle, Object, ObjectKind, Ticks};
pub use record::{Fact, Note, NoteKind, Record, Times};
#[doc(hidden)]
pub use value::{Absent, MAX_LIST, MAX_TEXT};
pub use value::{List, Value};
pub use wire::Malformed;

/// The format version that this crate writes, and the newest that it reads.
pub const VERSION: u32 = 1;
