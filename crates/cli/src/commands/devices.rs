//! `clscope devices`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clscope_devices::{Overview, probe};

use crate::input::Filters;
use crate::output::{print, print_json};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Trace files, or folders of them. Without one, this machine is listed
    #[arg(value_name = "TRACE")]
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Be the child process that loads one library
    #[arg(long, hide = true)]
    probe: Option<String>,
    #[command(flatten)]
    filters: Filters,
}

const EXAMPLES: &str = "Examples:
  clscope devices
  clscope devices --json
  clscope devices run.clscope
  clscope devices --kernel 'scale*' run.clscope";

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let Some(name) = &args.probe {
        return probe::answer(name).map(|()| ExitCode::SUCCESS);
    }
    let overview = if args.paths.is_empty() {
        ensure!(args.filters.filter()?.is_empty(), "filters need a trace; name one after them");
        Overview::of_machine()
    } else {
        let (trace, selection) = args.filters.load(&args.paths)?;
        Overview::of_trace(&trace, &selection)
    };
    if args.json {
        print_json(&overview)?;
    } else {
        print(&overview.lines().to_string())?;
    }
    Ok(ExitCode::SUCCESS)
}
