//! `clscope merge`.

use std::io::BufWriter;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clscope_analysis::{Options, Source};
use clscope_export::{Format, Merge, Output};

use crate::input::parse_offset;
use crate::output::{Progress, warn};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clscope merge -o job.clscope job/
  clscope merge -o both.clscope before.clscope after.clscope")]
pub struct Args {
    /// The file to write, or - for standard output. A file that it replaces is kept as FILE.old
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Shift one host's times for good, such as node2=-1.5ms. May be repeated
    #[arg(long, value_name = "HOST=TIME", value_parser = parse_offset)]
    host_offset: Vec<(String, i64)>,
    /// Trace files, or folders of them
    #[arg(value_name = "TRACE", required = true)]
    paths: Vec<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(
        matches!(Format::of_file(&args.output), (None, false)),
        "{:?} is a name for an export. A trace is compressed already, and ends in .clscope",
        args.output
    );
    // The source is given the offsets only to check their hosts' names.
    let options = Options { host_offsets: args.host_offset.clone(), ..Options::default() };
    let source = Source::open(&args.paths, options)?;
    let cannot_write = || format!("cannot write {:?}", args.output);
    let mut output = Output::create(&args.output, &source.paths()).with_context(cannot_write)?;
    ensure!(!output.is_terminal(), "a trace is not text; name a file with -o");

    let merge = Merge {
        files: source.files().collect(),
        problems: source.problems(),
        host_offsets: &args.host_offset,
    };
    let bar = Progress::new("merging");
    let problems = merge.write(BufWriter::new(&mut output), |done, all| bar.set(done, all));
    let problems = problems.with_context(cannot_write)?;
    output.commit_keeping_old().with_context(cannot_write)?;
    drop(bar);

    problems.iter().for_each(warn);
    if !problems.is_empty() {
        warn(format_args!("the rest is merged into {:?}", args.output));
    }
    Ok(ExitCode::SUCCESS)
}
