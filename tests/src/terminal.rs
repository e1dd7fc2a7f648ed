//! Runs a command in a pseudo-terminal and reads its screen.

use std::io::{Read, Write};
use std::num::NonZero;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::process::{kill, patience, poll};

/// A terminal with one command in it. Dropping it before the command ends kills the command.
pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    parser: Arc<Mutex<vt100::Parser>>,
    reader: JoinHandle<()>,
}

impl Terminal {
    /// Starts a command, with its variables and folder, in a terminal of this size.
    pub fn start(command: &Command, columns: u16, rows: u16) -> Self {
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.env("TERM", "xterm-256color");
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => builder.env(name, value),
                None => builder.env_remove(name),
            }
        }
        if let Some(folder) = command.get_current_dir() {
            builder.cwd(folder);
        }
        let pair = native_pty_system().openpty(size(columns, rows)).expect("a pseudo-terminal");
        let child = pair.slave.spawn_command(builder).expect("the command starts");
        let parser = Arc::new(Mutex::new(vt100::Parser::new(cells(rows), cells(columns), 0)));
        let mut output = pair.master.try_clone_reader().expect("the terminal is readable");
        let shared = Arc::clone(&parser);
        let reader = thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                shared.lock().expect("no test failed here").process(&bytes[..length]);
            }
        });
        let keyboard = pair.master.take_writer().expect("the terminal is writable");
        Self { child, master: pair.master, keyboard, parser, reader }
    }

    /// The command's process id.
    pub fn pid(&self) -> i32 {
        self.child.process_id().expect("a started process has an id") as i32
    }

    /// Sends a signal to the command.
    pub fn signal(&self, signal: i32) {
        kill(self.pid(), signal);
    }

    /// Types keys. Those typed after the command has ended are lost, as in a real terminal.
    pub fn send(&mut self, keys: &str) {
        let _ = self.keyboard.write_all(keys.as_bytes());
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        self.parser().screen_mut().set_size(cells(rows), cells(columns));
        self.master.resize(size(columns, rows)).expect("the terminal can be resized");
    }

    /// The screen as it is now, with its colours and modes.
    pub fn screen(&self) -> vt100::Screen {
        self.parser().screen().clone()
    }

    /// The text on the screen.
    pub fn text(&self) -> String {
        self.parser().screen().contents()
    }

    /// Waits until the screen shows `text`, and returns the whole screen's text.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        poll(patience(), || {
            (self.reader.is_finished() || self.text().contains(text)).then_some(())
        });
        let shown = self.text();
        assert!(shown.contains(text), "never showed {text:?}:\n{shown}");
        shown
    }

    /// The command's exit status, if it has ended.
    pub fn status(&mut self) -> Option<u32> {
        self.child.try_wait().expect("the child is ours").map(|status| status.exit_code())
    }

    /// Waits for the command's end and its last output, and returns its exit status.
    #[track_caller]
    pub fn wait(&mut self) -> u32 {
        let status = poll(patience(), || self.status());
        // A grandchild may keep the terminal open for good.
        poll(Duration::from_secs(5), || self.reader.is_finished().then_some(()));
        status.unwrap_or_else(|| panic!("still running:\n{}", self.text()))
    }

    fn parser(&self) -> MutexGuard<'_, vt100::Parser> {
        self.parser.lock().expect("the screen's parser did not panic")
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.status().is_none() {
            // The command leads a session, and so a process group, of its own.
            kill(-self.pid(), libc::SIGKILL);
            let _ = self.child.wait();
        }
    }
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { rows, cols, ..PtySize::default() }
}

fn cells(count: u16) -> NonZero<u16> {
    NonZero::new(count).expect("a terminal has at least one row and column")
}
