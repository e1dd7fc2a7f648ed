//! The TRACE argument and the filters that every reader shares.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clscope_analysis::{Filter, HostTime, Options, Selection, Source, Trace};
use clscope_format::settings::parse_duration;

use crate::output::Progress;

pub const NO_MATCH: &str = "nothing in the trace matches the filters";

/// Traces to open as one timeline, and the part of it to look at.
#[derive(clap::Args)]
pub struct Input {
    /// Trace files, or folders of them. Several open as one timeline
    #[arg(value_name = "TRACE", required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub filters: Filters,
}

impl Input {
    pub fn load(&self) -> Result<(Trace, Selection)> {
        self.filters.load(&self.paths)
    }
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Leave out what ended before this time, such as 1.5s or 200ms
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    from: Option<HostTime>,
    /// Leave out what started after this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    to: Option<HostTime>,
    /// Only these processes: a pid, HOST:PID, 'HOST:*', or a pattern of the program's name
    #[arg(long, value_name = "PROCESS", value_delimiter = ',', alias = "pid")]
    process: Vec<String>,
    /// Only these MPI ranks
    #[arg(long, value_name = "RANK", value_delimiter = ',')]
    rank: Vec<u32>,
    /// Only these queues: 2, queue#2, or a pattern of the name that the program gave
    #[arg(long, value_name = "QUEUE", value_delimiter = ',')]
    queue: Vec<String>,
    /// Only kernels whose name matches, with * and ?. May be repeated
    #[arg(long, value_name = "PATTERN")]
    kernel: Vec<String>,
    /// Shift one host's times, such as node2=-1.5ms. May be repeated
    #[arg(long, value_name = "HOST=TIME", value_parser = parse_offset)]
    host_offset: Vec<(String, i64)>,
}

impl Filters {
    pub fn filter(&self) -> Result<Filter> {
        let is_backward = self.from.zip(self.to).is_some_and(|(from, to)| from > to);
        ensure!(!is_backward, "--from is later than --to");
        // A demangled name may hold commas of its own, so a list is tried both whole and split.
        let split = self.kernel.iter().flat_map(|list| list.split(',').map(String::from));
        let whole = self.kernel.iter().filter(|list| list.contains(',')).cloned();
        Ok(Filter {
            from: self.from,
            to: self.to,
            processes: self.process.clone(),
            ranks: self.rank.clone(),
            queues: self.queue.clone(),
            kernels: whole.chain(split).collect(),
        })
    }

    pub fn options(&self) -> Options {
        let resolver = Some(clscope_symbols::resolve as _);
        Options { host_offsets: self.host_offset.clone(), spill: false, resolver }
    }

    pub fn load(&self, paths: &[PathBuf]) -> Result<(Trace, Selection)> {
        self.read(&Source::open(paths, self.options())?)
    }

    /// Names on standard error what is wrong with the files, and a filter that matches nothing.
    pub fn read(&self, source: &Source) -> Result<(Trace, Selection)> {
        let filter = self.filter()?;
        let progress = Progress::new("reading");
        let trace = source.load(&|done, all| progress.set(done, all))?;
        trace.problems.iter().for_each(|problem| progress.warn(problem));
        let selection = filter.select(&trace);
        if selection.is_void(&trace) {
            progress.warn(NO_MATCH);
        }
        Ok((trace, selection))
    }
}

fn parse_time(text: &str) -> Result<HostTime, String> {
    parse_duration(text).map(|time| HostTime(time.as_nanos() as i64).min(HostTime::MAX))
}

pub fn parse_offset(text: &str) -> Result<(String, i64), String> {
    let (host, time) = text.rsplit_once('=').ok_or("expected HOST=TIME, such as node2=-1.5ms")?;
    let ns = match time.strip_prefix('-') {
        Some(time) => -parse_time(time)?.0,
        None => parse_time(time)?.0,
    };
    Ok((host.into(), ns))
}
