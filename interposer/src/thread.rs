//! What each thread keeps for itself.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use clscope_format::{FunctionId, Record, Ticks};

use crate::contained;
use crate::os::process::{self, Errno};
use crate::os::tls;
use crate::session::Session;
use crate::store::{Inside, OpenHeader, Stream};

/// Who is running on the thread. Only the program's calls are recorded, which is how a call that
/// passes through several of our ways in is recorded once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Program,
    /// We, or the driver.
    Inside,
    /// We, asking the driver something that it may refuse. The program must not hear of that.
    Probing,
}

pub struct Thread {
    pub mode: Cell<Mode>,
    /// How many calls and callbacks are under way.
    pub depth: Cell<u8>,
    /// With the thread's `errno`, which is quicker to keep than to ask for.
    session: Cell<Option<(&'static Session, Errno)>>,
    /// Has no destructor, so that the thread's state outlives every other destructor.
    stream: ManuallyDrop<RefCell<Option<Stream>>>,
    /// That of the stream's chunk.
    header: Cell<Option<OpenHeader>>,
    random: Cell<u64>,
}

thread_local! {
    static THREAD: Thread = const {
        Thread {
            mode: Cell::new(Mode::Program),
            depth: Cell::new(0),
            session: Cell::new(None),
            stream: ManuallyDrop::new(RefCell::new(None)),
            header: Cell::new(None),
            random: Cell::new(0),
        }
    };
}

/// Gives a cell its old value back, also when a C++ exception or a cancellation unwinds the stack.
pub struct Restore<'a, T: Copy>(&'a Cell<T>, T);

impl<'a, T: Copy> Restore<'a, T> {
    #[inline(always)]
    pub fn set(cell: &'a Cell<T>, value: T) -> Self {
        Self(cell, cell.replace(value))
    }
}

impl<T: Copy> Drop for Restore<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.set(self.1);
    }
}

pub struct Entered<'a> {
    thread: &'a Thread,
    depth: u8,
    outer: Inside,
}

impl Drop for Entered<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.thread.depth.set(self.depth);
        self.thread.set_inside(self.outer);
    }
}

impl Thread {
    pub fn current() -> &'static Self {
        Self::known().unwrap_or_else(|| {
            let address = THREAD.with(std::ptr::from_ref);
            tls::set(address.cast());
            // SAFETY: the value has no destructor, and a reference to it cannot leave its thread.
            unsafe { &*address }
        })
    }

    /// As `current` and quicker, once that has been called.
    #[inline(always)]
    pub fn known() -> Option<&'static Self> {
        // SAFETY: it is null, or what `current` put there.
        unsafe { tls::get().cast::<Self>().as_ref() }
    }

    /// The session, if the thread has joined it.
    #[inline(always)]
    pub fn session(&self) -> Option<(&'static Session, Errno)> {
        self.session.get()
    }

    #[inline(always)]
    pub fn attached(&self) -> Option<(&'static Session, Errno)> {
        self.session.get().or_else(|| {
            self.attach();
            self.session.get()
        })
    }

    #[cold]
    fn attach(&self) {
        let attach = |session: &'static Session| {
            let stream = session.take_stream();
            self.header.set(stream.header());
            self.stream.replace(Some(stream));
            self.random.set(session.clock.now().0);
            self.session.set(Some((session, Errno::here())));
            process::watch_thread_end();
        };
        Errno::kept(|| contained(|| Session::get().map(attach)));
    }

    #[inline(always)]
    pub fn with_stream<T: Default>(&self, work: impl FnOnce(&mut Stream) -> T) -> T {
        match self.stream.try_borrow_mut().as_deref_mut() {
            Ok(Some(stream)) => work(stream),
            _ => T::default(),
        }
    }

    /// Has the file say which call or callback the thread is in, until the result is dropped.
    /// `depth` is the thread's, which a caller may know beforehand.
    #[inline(always)]
    pub fn enter(&self, depth: u8, function: FunctionId, start: Ticks) -> Entered<'_> {
        let outer = self.header.get().filter(|_| depth > 0).map(OpenHeader::inside);
        self.depth.set(depth.wrapping_add(1));
        self.set_inside(Inside::new(function, start));
        Entered { thread: self, depth, outer: outer.unwrap_or_default() }
    }

    #[inline(always)]
    fn set_inside(&self, inside: Inside) {
        self.header.get().inspect(|header| header.set_inside(inside));
    }

    /// Whether the stream is in the middle of a record.
    pub fn is_writing(&self) -> bool {
        self.stream.try_borrow_mut().is_err()
    }

    pub fn record(&self, record: &Record<'_>) {
        self.with_stream(|stream| stream.record(record));
    }

    /// Does work of our own outside a call, unseen by the program.
    pub fn aside<T>(&'static self, work: impl FnOnce(&'static Session) -> T) -> Option<T> {
        let _mode = Restore::set(&self.mode, Mode::Inside);
        let (session, errno) = self.attached()?;
        let saved = errno.get();
        let result = contained(|| work(session));
        errno.set(saved);
        result
    }

    /// True one time in `every`, by SplitMix64, so that no loop of the program can fall in step.
    #[inline]
    pub fn one_in(&self, every: u32) -> bool {
        let mut value = self.random.get().wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.random.set(value);
        value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (value >> 32) * u64::from(every) < 1 << 32
    }
}

/// Leaves the thread's stream to the next thread.
pub fn at_end() {
    let thread = Thread::current();
    thread.set_inside(Inside::default());
    thread.header.set(None);
    if let (Some((session, _)), Some(stream)) = (thread.session.take(), thread.stream.take()) {
        session.return_stream(stream);
    }
}

pub fn after_fork() {
    let thread = Thread::current();
    thread.session.set(None);
    thread.header.set(None);
    if let Ok(mut stream) = thread.stream.try_borrow_mut() {
        std::mem::forget(stream.take());
    }
}
