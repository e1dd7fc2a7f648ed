//! All that one process image records, and its start and end.
//!
//! Every lock lives in the session. A forked child forgets its parent's and starts its own at its
//! first call, so it inherits no held lock, no pending event and no file.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU32};

use clscope_format::chunk::PROCESS_STREAM;
use clscope_format::settings::Settings;
use clscope_format::{Fact, Note, NoteKind, Object, ObjectKind, Record, host, key, names};

use crate::config::Config;
use crate::contained;
use crate::control::Control;
use crate::guard::Guard;
use crate::objects::Objects;
use crate::os::clock::Clock;
use crate::os::{self, say};
use crate::queue::Queues;
use crate::shared::{Link, leak, lock};
use crate::stacks::Stacks;
use crate::store::{Part, Stream};
use crate::thread::{self, Thread};

static SESSION: Link<Session> = Link::new();
static STATE: AtomicU8 = AtomicU8::new(UNSTARTED);
const UNSTARTED: u8 = 0;
const STARTING: u8 = 1;
const SETTLED: u8 = 2;

pub struct Session {
    pub clock: Clock,
    pub control: Control,
    pub settings: Settings,
    /// Whether there is no guard, no stack to take and no sanitizer.
    pub is_plain: bool,
    pub objects: Objects,
    pub queues: Queues,
    pub stacks: Stacks,
    pub guard: Option<Guard>,
    pid: u32,
    part: &'static Part,
    process_stream: Mutex<Stream>,
    /// The streams of threads that have ended.
    idle_streams: Mutex<Vec<Stream>>,
    last_stream: AtomicU32,
}

impl Session {
    /// The session, if this very process has started one.
    pub fn existing() -> Option<&'static Self> {
        SESSION.get().filter(|session| session.pid == std::process::id())
    }

    /// The session, started if need be. There is none if the file cannot be made.
    pub fn get() -> Option<&'static Self> {
        loop {
            match STATE.compare_exchange(UNSTARTED, STARTING, Acquire, Acquire) {
                Ok(_) => {
                    SESSION.set(contained(Self::start).flatten());
                    STATE.store(SETTLED, Release);
                }
                Err(STARTING) => std::thread::yield_now(),
                Err(_) => return SESSION.get(),
            }
        }
    }

    fn start() -> Option<&'static Self> {
        let _guard = os::file::Uninterrupted::new();
        std::panic::set_hook(Box::new(|panic| {
            say(format_args!("recording has stopped, because of a bug in clscope: {panic}"));
            SESSION.get().inspect(|session| session.control.give_up(session.part));
        }));
        os::unwind::prepare();
        let config = Config::get();
        let (settings, pid, command) =
            (&config.settings, std::process::id(), os::process::command_line());
        let program = command.split(|byte| *byte == 0).next().unwrap_or_default();
        let program = Path::new(std::ffi::OsStr::from_bytes(program));
        let path = config.directory.join(names::expand(&config.output, pid, program, config.rank));
        let (part, chunk) = Part::create(&path, settings.ring)
            .inspect_err(|error| {
                say(format_args!("cannot write {path:?}: {error}. The program goes on unrecorded"))
            })
            .ok()?;
        config.complaint.iter().for_each(|complaint| say(format_args!("{complaint}")));

        let (part, clock) = (leak(part), Clock::detect());
        let mut stream = Stream::new(part, PROCESS_STREAM, Some(chunk));
        part.pause.store(config.starts_paused(&path).into(), Relaxed);
        let control = Control::new(config, clock, part.pause);
        stream.record(&clock.anchor());
        for (key, value) in host::facts(config.rank)
            .chain([(key::SETTINGS, settings.to_fact()), (key::COMMAND, command)])
        {
            stream.fact(Object::PROCESS, 0, key, &value);
        }
        Some(leak(Self {
            clock,
            control,
            settings: settings.clone(),
            is_plain: !(settings.guard_svm || settings.stacks || os::sanitizer::is_present()),
            objects: Objects::new(),
            queues: Queues::default(),
            stacks: Stacks::default(),
            guard: settings.guard_svm.then(Guard::default),
            pid,
            part,
            process_stream: Mutex::new(stream),
            idle_streams: Mutex::default(),
            last_stream: AtomicU32::new(PROCESS_STREAM),
        }))
    }

    pub fn fact(&self, object: Object, device: u64, key: u32, bytes: &[u8]) {
        Fact::pieces(object, device, key, bytes).for_each(|fact| self.fact_piece(fact));
    }

    /// Facts of objects that programs make by the million go to the thread's own stream, which
    /// needs no lock. A ring keeps those of the first objects for good, as the long-lived ones,
    /// and lets the rest expire.
    pub fn fact_piece(&self, fact: Fact<'_>) {
        use ObjectKind::{CommandBuffer, Event, Kernel};
        let Object { kind, number } = fact.object;
        let frequent = kind.is_memory() || matches!(kind, Kernel | CommandBuffer | Event);
        let kept = if frequent { 1 << 16 } else { 1 << 12 };
        let lasting = self.settings.ring.map_or(!frequent, |_| number <= kept);
        let thread = Thread::current();
        if lasting || thread.is_writing() {
            self.record(&Record::Fact(fact));
        } else {
            thread.record(&Record::Fact(fact));
        }
    }

    /// Writes a record that must outlast a ring.
    pub fn record(&self, record: &Record<'_>) {
        lock(&self.process_stream).record(record);
    }

    /// A note at the present moment.
    pub fn note<'a>(&self, kind: NoteKind, values: [u64; 2], text: &'a [u8]) -> Record<'a> {
        Record::Note(Note {
            kind,
            at: self.clock.now(),
            values,
            text: &text[..text.len().min(clscope_format::MAX_TEXT)],
        })
    }

    /// Writes the process's last words. It may run in a signal handler that interrupted the
    /// holder of the lock, so it does not wait for long.
    pub fn record_last(&self, note: &Record<'_>) {
        for _ in 0..1000 {
            if let Ok(mut stream) = self.process_stream.try_lock() {
                stream.record(note);
                return stream.record(&self.clock.anchor());
            }
            std::thread::yield_now();
        }
    }

    pub fn take_stream(&self) -> Stream {
        let idle = lock(&self.idle_streams).pop();
        let mut stream = idle.unwrap_or_else(|| {
            Stream::new(self.part, self.last_stream.fetch_add(1, Relaxed) + 1, None)
        });
        stream.adopt(os::process::thread_identity());
        stream
    }

    pub fn return_stream(&self, stream: Stream) {
        lock(&self.idle_streams).push(stream);
    }
}

pub extern "C" fn at_load() {
    unsafe extern "C" fn forget_parent() {
        SESSION.set(None);
        STATE.store(UNSTARTED, Release);
        thread::after_fork();
    }
    let prepare = || {
        Config::get();
        os::remember_stderr();
        os::sanitizer::detect();
        os::process::in_forked_child(forget_parent);
    };
    os::process::Errno::kept(|| contained(prepare));
}

pub extern "C" fn at_unload() {
    contained(|| {
        Session::existing()
            .map(|session| session.record_last(&session.note(NoteKind::EXIT, [0; 2], b"")))
    });
}
