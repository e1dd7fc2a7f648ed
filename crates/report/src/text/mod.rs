//! The report for people.

mod commands;
mod host;
mod job;
mod why;

use chrono::{DateTime, Local};
use clscope_analysis::stats::Estimate;
use clscope_analysis::text::{count, duration, percent, plural, safe, time};
use clscope_analysis::{Selection, Trace};

use crate::Report;
use crate::table::{Table, UNKNOWN};

/// How many rows a table has, unless the user asks for more.
pub const DEFAULT_ROWS: usize = 15;
const SUMMARY_ROWS: usize = 5;
const MAX_COMMAND_CHARS: usize = 100;

/// The tables, in order.
const TABLES: &[fn(&Report, usize) -> Table] = &[
    commands::kernels,
    job::spread,
    commands::transfers,
    commands::others,
    commands::ranges,
    commands::queues,
    why::devices,
    why::critical_path,
    why::blocking,
    why::overlap,
    host::calls,
    host::failures,
    commands::resources,
    job::processes,
    job::hosts,
    job::clocks,
];

/// What `record` prints when the program has ended.
pub fn summary(trace: &Trace) -> String {
    let report = Report::of(trace, &Selection::all(trace));
    let mut out = report.opening();
    commands::kernels(&report, SUMMARY_ROWS).write(&mut out);
    out + "\n" + &report.totals() + "\n"
}

impl Report {
    /// Each table has at most `rows` rows.
    pub fn text(&self, rows: usize) -> String {
        if self.span.is_none() {
            return "Nothing in the trace matches the filters.\n".into();
        }
        let mut out = self.opening();
        TABLES.iter().for_each(|table| table(self, rows).write(&mut out));
        out.push('\n');
        for line in [self.subject(), Some(self.totals()), self.own_cost()].into_iter().flatten() {
            out.extend([&line, "\n"]);
        }
        out
    }

    pub(crate) fn headline(&self) -> Vec<String> {
        let mut lines = self.explanation.headline(&self.commands);
        if lines.is_empty() {
            let what = if self.processes.is_empty() { "OpenCL call" } else { "command" };
            lines.push(match self.filtered {
                true => format!("No {what} matches the filters."),
                false => format!("The trace has no {what}."),
            });
        }
        lines.extend(job::straggler(self));
        lines
    }

    fn opening(&self) -> String {
        let parts = [self.headline(), self.notices()].into_iter().filter(|it| !it.is_empty());
        parts.map(|lines| lines.join("\n") + "\n").collect::<Vec<_>>().join("\n")
    }

    fn subject(&self) -> Option<String> {
        let what = match &self.processes[..] {
            [] => return None,
            [only] if only.process.command.is_empty() => only.process.title(),
            [only] => format!("{} (pid {})", command_line(&only.process.command), only.process.pid),
            all => format!("{} processes", count(all.len() as u64)),
        };
        let place = match &self.hosts[..] {
            [only] if only.name.is_empty() => String::new(),
            [only] => format!(" on {}", safe(&only.name)),
            all => format!(" on {}", plural(all.len() as u64, "host")),
        };
        let date =
            self.wall_origin.map(|ns| DateTime::from_timestamp_nanos(ns).with_timezone(&Local));
        let date = date.map(|date| date.format(", %Y-%m-%d %H:%M:%S %z").to_string());
        Some(format!("{what}{place}{}", date.unwrap_or_default()))
    }

    fn totals(&self) -> String {
        let calls = plural(self.calls.iter().map(|calls| calls.count).sum(), "call");
        let failed = match self.calls.iter().map(|calls| calls.errors).sum() {
            0 => String::new(),
            failed => format!(" ({} failed)", count(failed)),
        };
        let commands =
            plural(self.queues.iter().map(|queue| queue.stats.commands).sum(), "command");
        let (queues, span) =
            (plural(self.queues.len() as u64, "queue"), self.span.unwrap_or_default());
        let part = match self.filtered {
            true => format!(", filtered, from {} to {}", time(span.start), time(span.end)),
            false => String::new(),
        };
        format!(
            "{calls}{failed} and {commands} on {queues} in {}{part}.",
            duration(span.duration())
        )
    }

    fn own_cost(&self) -> Option<String> {
        let (total, cost) = (self.cost.total_ns()?, &self.cost);
        Some(format!(
            "clscope's own cost: an estimated {} ({} of the threads' time), of which {} for timing.",
            duration(total),
            percent(total, cost.threads_ns),
            duration(cost.timing_ns)
        ))
    }
}

fn command_line(command: &[String]) -> String {
    let line = safe(&command.join(" ")).into_owned();
    match line.char_indices().nth(MAX_COMMAND_CHARS) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line,
    }
}

fn known(ns: Option<u64>) -> String {
    ns.map_or_else(|| UNKNOWN.into(), duration)
}

/// A total, and the error bar that it has if it is an estimate.
fn estimated(measured: Option<u64>, estimate: Option<Estimate>) -> [String; 2] {
    match estimate {
        Some(Estimate { ns, error_ns }) => [
            format!("~{}", duration(ns)),
            error_ns.map_or_else(|| "± ?".into(), |ns| format!("± {}", duration(ns))),
        ],
        None => [known(measured), String::new()],
    }
}

/// The text, or else an empty cell.
fn only_if(shown: bool, text: impl ToString) -> String {
    if shown { text.to_string() } else { String::new() }
}
