//! Runs a program under the interposer and packs what it wrote.

mod child;
mod environment;
mod inherited;
mod library;
mod output;
mod pack;
mod parts;
mod pause;
mod recording;
mod wall_clock;

pub use child::StartError;
pub use library::library_path;
pub use output::retire;
pub use pause::set_paused;
pub use recording::{Ended, Packed, Recording};
