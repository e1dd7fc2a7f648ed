//! This process's part of the trace.
//!
//! The file is a row of slots. Each stream keeps one mapped for good, appends to it, and commits a
//! record by storing the new length, so that a killed process loses nothing. A full chunk is
//! copied to a slot of its own and the mapped one is used again: that costs a fraction of the page
//! faults of a fresh mapping, and memory stays flat.

mod open_chunk;
mod part;
mod stream;

pub use open_chunk::{Inside, OpenHeader};
pub use part::Part;
pub use stream::Stream;
