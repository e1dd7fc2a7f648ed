//! Child processes with captured output and a time limit.

use std::cell::Cell;
use std::fmt;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Long enough for the slowest kernel build on a busy machine: only a hang reaches it.
pub const USUAL_PATIENCE: Duration = Duration::from_secs(300);

thread_local! {
    static PATIENCE: Cell<Duration> = const { Cell::new(USUAL_PATIENCE) };
}

/// Sets how long this thread waits for anything before it takes that for a hang.
pub fn set_patience(limit: Duration) {
    PATIENCE.set(limit);
}

pub(crate) fn patience() -> Duration {
    PATIENCE.get()
}

pub(crate) fn poll<T>(limit: Duration, mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let found = attempt();
        if found.is_some() || start.elapsed() > limit {
            return found;
        }
        sleep((start.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    }
}

/// Waits until `condition` holds, and fails the test if it never does.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let held = poll(patience(), || condition().then_some(()));
    assert!(held.is_some(), "never happened: {what}");
}

/// Runs a [`Command`] in a process group of its own, capturing stdout and stderr.
pub trait Run {
    /// Starts the command and returns at once.
    fn start(&mut self) -> Running;

    /// Runs the command to its end, whatever its status.
    fn run(&mut self) -> Output {
        self.start().wait()
    }

    /// Runs the command, and fails the test unless it ends with status 0.
    #[track_caller]
    fn succeed(&mut self) -> Output {
        self.run().exited(0)
    }
}

impl Run for Command {
    fn start(&mut self) -> Running {
        // Files, not pipes: a grandchild that lingers cannot make the test wait.
        let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().expect("a temporary file"));
        let words = [self.get_program()].into_iter().chain(self.get_args());
        let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        self.stdout(stdout.try_clone().expect("a spare descriptor"));
        self.stderr(stderr.try_clone().expect("a spare descriptor"));
        let child = self.process_group(0).spawn().unwrap_or_else(|error| panic!("{line}: {error}"));
        Running { child, line, stdout, stderr }
    }
}

/// A started command. Dropping it before it ends kills its process group.
pub struct Running {
    pub child: Child,
    line: String,
    stdout: File,
    stderr: File,
}

impl Running {
    /// Sends a signal to the process alone.
    pub fn signal(&self, signal: i32) {
        kill(self.child.id() as i32, signal);
    }

    /// Sends a signal to the process and its descendants, as a terminal does for Ctrl-C.
    pub fn signal_group(&self, signal: i32) {
        kill(-(self.child.id() as i32), signal);
    }

    /// What has been written to stdout so far.
    pub fn stdout(&self) -> String {
        contents(&self.stdout)
    }

    /// Waits until stdout holds `text`.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        poll(patience(), || {
            (self.status().is_some() || self.stdout().contains(text)).then_some(())
        });
        let seen = self.stdout().contains(text);
        assert!(seen, "never printed {text:?}: {}", self.output(-1));
    }

    /// Waits for the end, and fails the test if the command hangs.
    #[track_caller]
    pub fn wait(mut self) -> Output {
        match self.try_wait() {
            Some(output) => output,
            None => panic!("still running after {:?}: {}", patience(), self.output(-1)),
        }
    }

    /// Waits for the end, and gives `None` if the command hangs.
    pub fn try_wait(&mut self) -> Option<Output> {
        poll(patience(), || self.status()).map(|status| self.output(status))
    }

    fn status(&mut self) -> Option<i32> {
        let status = self.child.try_wait().expect("the child is ours")?;
        status.code().or(status.signal().map(|signal| 128 + signal))
    }

    fn output(&self, status: i32) -> Output {
        let (stdout, stderr) = (self.stdout(), contents(&self.stderr));
        Output { line: self.line.clone(), status, stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.status().is_none() {
            self.signal_group(libc::SIGKILL);
            let _ = self.child.wait();
        }
    }
}

pub(crate) fn kill(target: i32, signal: i32) {
    // SAFETY: kill takes no pointer.
    unsafe { libc::kill(target, signal) };
}

fn contents(file: &File) -> String {
    let mut bytes = vec![0; file.metadata().expect("an open file").len() as usize];
    file.read_exact_at(&mut bytes, 0).expect("captured output is readable");
    String::from_utf8_lossy(&bytes).into_owned()
}

/// How a command ended. Its `Display` has all that a failing assertion should show.
#[derive(Clone, Debug)]
pub struct Output {
    line: String,
    /// As a shell gives it: 128 + N for signal N.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Fails the test unless the command ended with `status`.
    #[track_caller]
    pub fn exited(self, status: i32) -> Self {
        assert!(self.status == status, "expected status {status}: {self}");
        self
    }

    /// Stdout as one JSON document.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self}"))
    }

    /// Fails the test unless stderr holds `text`, in either case.
    #[track_caller]
    pub fn assert_says(&self, text: &str) {
        let said = self.stderr.to_lowercase().contains(&text.to_lowercase());
        assert!(said, "expected {text:?} on stderr: {self}");
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, status, stdout, stderr } = self;
        write!(f, "`{line}` gave {status}\n--- stdout\n{stdout:.4000}\n--- stderr\n{stderr:.4000}")
    }
}
