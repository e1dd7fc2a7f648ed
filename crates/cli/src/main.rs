//! The `clscope` command.

mod commands;
mod input;
mod output;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// For bad usage and unreadable input, as clap also uses it.
const FAILURE: u8 = 2;

/// Shows what an OpenCL program sent to its devices, when it ran, and why they waited.
#[derive(Parser)]
#[command(name = "clscope", version, arg_required_else_help = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

const EXAMPLES: &str = "`clscope TRACE` is short for `clscope view TRACE`.

The exit status is 0 for success, 1 where `check` finds an error or `diff` passes its limit, and 2 \
for bad usage or unreadable input. `record` ends with the program's status.

Examples:
  clscope demo
  clscope record -o run.clscope -- ./app --size 1024
  clscope run.clscope
  clscope report run.clscope";

fn main() -> ExitCode {
    match Cli::parse_from(with_default_command(std::env::args_os().collect())).command.run() {
        Ok(status) => status,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let line = format!("{error:#}").replace(char::is_control, " ");
            writeln!(std::io::stderr(), "clscope: {line}").ok();
            ExitCode::from(FAILURE)
        }
    }
}

/// Makes `clscope TRACE` mean `clscope view TRACE`. A mistyped command is left for clap, which
/// suggests the right one.
fn with_default_command(mut args: Vec<OsString>) -> Vec<OsString> {
    if let Some(first) = args.get(1) {
        let text = first.to_string_lossy();
        let is_path = text.contains(['.', '/']) || Path::new(first).exists();
        let is_command = text == "help" || Cli::command().find_subcommand(first).is_some();
        if is_path && !is_command && !text.starts_with('-') {
            args.insert(1, "view".into());
        }
    }
    args
}
