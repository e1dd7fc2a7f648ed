//! The text and JSON of reports, logs and comparisons.

mod data;
pub mod diff;
mod json;
pub mod log;
mod notices;
mod table;
mod text;

pub use data::Report;
pub use text::{DEFAULT_ROWS, summary};
