//! `clscope check`.

use std::process::ExitCode;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clscope_explain::{Findings, RULES};

use crate::input::Input;
use crate::output::print_verdict;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Switch these rules off
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rules(), env = "CLSCOPE_CHECK_DISABLE")]
    disable: Vec<String>,
    /// Switch all other rules off
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rules(), hide_possible_values = true)]
    only: Vec<String>,
    #[command(flatten)]
    input: Input,
}

const EXAMPLES: &str = "The exit status is 1 if there is an error among the findings.

Examples:
  clscope check run.clscope
  clscope check --disable leak,deprecated-call run.clscope
  clscope check --json --only queue-race run.clscope";

fn rules() -> PossibleValuesParser {
    PossibleValuesParser::new(
        RULES.iter().map(|rule| PossibleValue::new(rule.name).help(rule.finds)),
    )
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (trace, selection) = args.input.load()?;
    let is_in = |list: &[String], name: &str| list.iter().any(|listed| listed == name);
    let is_off = |name: &&str| {
        is_in(&args.disable, name) || !(args.only.is_empty() || is_in(&args.only, name))
    };
    let off: Vec<_> = RULES.iter().map(|rule| rule.name).filter(is_off).collect();

    let findings = Findings::of(&trace, &selection, &off);
    print_verdict(&findings, args.json)?;
    Ok(if findings.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
