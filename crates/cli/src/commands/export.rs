//! `clscope export`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Once;

use anyhow::{Context, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clscope_analysis::{Options, Source};
use clscope_export::{FORMATS, Format, Output, export};

use crate::input::{Input, NO_MATCH};
use crate::output::{Progress, warn};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clscope export run.clscope
  clscope export -o run.pftrace.gz run.clscope
  clscope export -o kernels.csv --kernel '*' run.clscope
  clscope export --format jsonl -o - run.clscope")]
pub struct Args {
    /// By default that of the output's extension, or else chrome
    #[arg(short, long, value_parser = format_parser())]
    format: Option<&'static Format>,
    /// The file to write, or - for standard output. One that ends in .gz is compressed. By default
    /// the trace's name with the format's extension, in the current folder
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave out the host's calls, and the arrows from them
    #[arg(long)]
    no_calls: bool,
    /// Leave out the calls' arguments, and the commands' work sizes and memory
    #[arg(long)]
    no_args: bool,
    #[command(flatten)]
    input: Input,
}

fn format_parser() -> impl TypedValueParser<Value = &'static Format> {
    let names = FORMATS.iter().map(|it| PossibleValue::new(it.name).help(it.about));
    PossibleValuesParser::new(names).try_map(|name| Format::named(&name).ok_or("no such format"))
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Input { paths, filters } = &args.input;
    let (implied, gzip) = args.output.as_deref().map_or((None, false), Format::of_file);
    let format = args.format.or(implied).unwrap_or(&FORMATS[0]);
    let path = args.output.clone().unwrap_or_else(|| default_output(&paths[0], format));
    if clscope_format::names::is_trace(&path) {
        bail!("{path:?} is a name for a trace, not for an export; `clscope merge` writes traces");
    }

    let filter = filters.filter()?;
    let source = Source::open(paths, Options { spill: true, ..filters.options() })?;
    let cannot_write = || format!("cannot write {path:?}");
    let mut output = Output::create(&path, &source.paths()).with_context(cannot_write)?;
    ensure!(
        format.is_text || !output.is_terminal(),
        "the {} format is not text; name a file with -o",
        format.name
    );

    let options = clscope_export::Options { calls: !args.no_calls, arguments: !args.no_args, gzip };
    let (bar, shows_bar, advised) =
        (Progress::new("exporting"), !output.is_terminal(), Once::new());
    let report = |progress: clscope_export::Progress| {
        if let Some((_, advice)) = format.too_big.filter(|(limit, _)| progress.bytes > *limit) {
            advised.call_once(|| bar.warn(advice));
        }
        if shows_bar {
            bar.set(progress.done, progress.total);
        }
    };
    let exported = export(&source, &filter, format, options, &mut output, &report);
    let exported = exported.with_context(cannot_write)?;
    output.commit().with_context(cannot_write)?;
    drop(bar);

    exported.problems.iter().for_each(warn);
    if !exported.is_complete && exported.problems.is_empty() {
        warn("the trace is incomplete, and so is the export; `clscope report` says what it lacks");
    }
    if exported.is_void {
        warn(NO_MATCH);
    }
    if args.output.is_none() {
        warn(format_args!("wrote {}", path.display()));
    }
    Ok(ExitCode::SUCCESS)
}

fn default_output(trace: &Path, format: &Format) -> PathBuf {
    let trace = std::path::absolute(trace).unwrap_or_default();
    let stem = if trace.is_dir() { trace.file_name() } else { trace.file_stem() };
    let mut name = stem.unwrap_or("trace".as_ref()).to_owned();
    // An imported trace is a .json file itself.
    if trace.extension().is_some_and(|extension| extension == format.extensions[0]) {
        name.push(".export");
    }
    name.push(format!(".{}", format.extensions[0]));
    name.into()
}
