//! `clscope report`.

use std::process::ExitCode;

use clscope_analysis::Source;
use clscope_report::{DEFAULT_ROWS, Report};

use crate::input::Input;
use crate::output::{Progress, print, print_json};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clscope report run.clscope
  clscope report --from 1.5s --to 2s --kernel 'gemm*' run.clscope
  clscope report --json run.clscope | jq '.kernels[0]'
  clscope report --host-offset node2=-1.5ms job/")]
pub struct Args {
    /// Print JSON, with every row and times in nanoseconds
    #[arg(long)]
    json: bool,
    /// Show at most this many rows in each table
    #[arg(long, value_name = "N", default_value_t = DEFAULT_ROWS as u32,
        value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    /// Show every row
    #[arg(long, conflicts_with = "top")]
    all: bool,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Input { paths, filters } = &args.input;
    let (filter, source) = (filters.filter()?, Source::open(paths, filters.options())?);
    let progress = Progress::new("reading");
    let report = Report::read(&source, &filter, &|done, all| progress.set(done, all))?;
    drop(progress);
    if args.json {
        print_json(&report)?;
    } else {
        print(&report.text(if args.all { usize::MAX } else { args.top as usize }))?;
    }
    Ok(ExitCode::SUCCESS)
}
