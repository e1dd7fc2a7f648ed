//! Drives the viewer without a terminal, on traces of imaginary programs.

mod any_input;
mod keys;
mod looks;
mod panels;
mod scenes;
mod shares;
