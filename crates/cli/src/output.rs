//! Standard output and progress bars.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;

/// Work that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// Buffered standard output. Flush it, so that an error is seen.
pub fn stdout() -> BufWriter<StdoutLock<'static>> {
    BufWriter::with_capacity(64 << 10, io::stdout().lock())
}

/// Unlike `print!`, this gives an error and no panic when the reader has gone.
pub fn print(text: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(text.as_bytes())?;
    output.flush()
}

pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    let mut output = stdout();
    serde_json::to_writer_pretty(&mut output, value)?;
    writeln!(output)?;
    Ok(output.flush()?)
}

/// Prints what a command's exit status depends on. A reader that has gone is no error here, or
/// `| head` would turn a failed check into success.
pub fn print_verdict(verdict: &(impl Display + Serialize), as_json: bool) -> anyhow::Result<()> {
    let printed =
        if as_json { print_json(verdict) } else { print(&verdict.to_string()).map_err(Into::into) };
    printed.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let json = cause.downcast_ref().and_then(serde_json::Error::io_error_kind);
        json.or(cause.downcast_ref().map(io::Error::kind)) == Some(ErrorKind::BrokenPipe)
    })
}

/// One line on standard error.
pub fn warn(message: impl Display) {
    writeln!(io::stderr(), "clscope: {}", clscope_analysis::text::safe(&message.to_string())).ok();
}

/// A bar on standard error, if that is a terminal and the work takes long. Dropping it clears it.
pub struct Progress {
    bar: ProgressBar,
    started: Instant,
}

impl Progress {
    pub fn new(doing: &'static str) -> Self {
        let style = ProgressStyle::with_template("{msg} [{bar:30}] {percent:>3}%")
            .expect("the template is valid")
            .progress_chars("=> ");
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
        Self { bar: bar.with_style(style).with_message(doing), started: Instant::now() }
    }

    /// One line on standard error, clear of the bar.
    pub fn warn(&self, message: impl Display) {
        match self.bar.length() {
            Some(_) => self.bar.suspend(|| warn(message)),
            None => warn(message),
        }
    }

    pub fn set(&self, done: u64, all: u64) {
        if self.started.elapsed() > PATIENCE {
            self.bar.update(|state| {
                state.set_len(all);
                state.set_pos(done);
            });
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.bar.length().is_some() {
            self.bar.finish_and_clear();
        }
    }
}
