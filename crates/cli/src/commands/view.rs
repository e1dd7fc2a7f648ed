//! `clscope view`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clscope_viewer::{Look, Options};

use crate::input::Input;

const EXAMPLES: &str = "In the viewer, ? lists the keys. Set NO_COLOR to do without colour.

Examples:
  clscope view run.clscope
  clscope view job/
  clscope view --follow run.clscope
  clscope view --ascii --from 2s --to 3s run.clscope";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Keep up with a recording that is still being written, or has yet to start
    #[arg(short, long)]
    follow: bool,
    /// Draw with ASCII characters only
    #[arg(long)]
    ascii: bool,
    #[command(flatten)]
    input: Input,
}

pub fn run(Args { follow, ascii, input: Input { paths, filters } }: Args) -> Result<ExitCode> {
    let (loading, filter, look) =
        (filters.options(), filters.filter()?, Look::from_environment(ascii));
    clscope_viewer::run(Options { paths, loading, filter, follow, look })?;
    Ok(ExitCode::SUCCESS)
}

/// As `clscope view PATH`.
pub(super) fn open(path: &Path) -> Result<ExitCode> {
    let input = Input { paths: vec![path.into()], filters: Default::default() };
    run(Args { follow: false, ascii: false, input })
}
