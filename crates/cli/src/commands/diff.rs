//! `clscope diff`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clscope_report::diff::{Diff, Side};

use crate::input::Filters;
use crate::output::{print_verdict, warn};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The run to compare with: a trace file, or a folder of them
    a: PathBuf,
    /// The new run. Ratios are B over A
    b: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Exit with 1 if a kernel's median is more than this much slower in B, beyond the noise
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    fail_over: Option<f64>,
    #[command(flatten)]
    filters: Filters,
}

const EXAMPLES: &str = "Examples:
  clscope diff before.clscope after.clscope
  clscope diff --fail-over 10 before.clscope after.clscope
  clscope diff --json --kernel 'scale*' before.clscope after.clscope";

pub fn run(args: Args) -> Result<ExitCode> {
    let side = |path: &PathBuf| -> Result<Side> {
        let (trace, selection) = args.filters.load(std::slice::from_ref(path))?;
        Ok(Side::new(path.display().to_string(), &trace, &selection))
    };
    let diff = Diff::new(side(&args.a)?, side(&args.b)?, args.fail_over);
    print_verdict(&diff, args.json)?;
    diff.gate().into_iter().for_each(warn);
    Ok(if diff.fails() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent
        .filter(|percent: &f64| percent.is_finite() && *percent >= 0.0)
        .ok_or("expected a percentage, such as 10")
}
