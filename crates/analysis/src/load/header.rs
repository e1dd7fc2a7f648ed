//! What the first chunks of a process image say: who it is, and how its clock ran.

use clscope_format::chunk::{Layout, PROCESS_STREAM};
use clscope_format::settings::Settings;
use clscope_format::{NoteKind, Object, ObjectKind, Record, Records, Ticks, host, key};

use super::limits;
use crate::clock::Line;
use crate::decode::Place;
use crate::{Error, Facts};

/// Clock readings and offsets beyond this, 36 years of nanoseconds, are not believed.
const MAX_NS: i64 = 1 << 60;

/// One program that a process ran, or `record` itself.
pub(super) struct Header {
    /// By stream, and then in order.
    pub places: Vec<Place>,
    pub facts: Facts,
    pub settings: Settings,
    /// From ticks to the host's raw clock.
    pub raw_clock: Line,
    /// Whether it has the two readings that tell how fast its ticks go.
    pub has_rate: bool,
    /// The raw clock at its first reading or call.
    pub start: i64,
    /// The wall clock less the raw one at the first reading, and how far that moved later.
    pub wall: Option<(i64, u64)>,
    /// What takes the raw clock to the axis.
    pub shift: i64,
    pub exited: bool,
    /// The paths of the executable and the libraries on its stacks.
    pub modules: Vec<Vec<u8>>,
}

impl Header {
    pub fn read(places: Vec<Place>) -> Result<Self, Error> {
        let (mut facts, mut clocks, mut exited) = (Facts::default(), Vec::new(), false);
        let mut modules = Vec::new();
        let mut first_call: Option<Ticks> = None;
        let own = places.partition_point(|place| place.chunk().header.stream == PROCESS_STREAM);
        let mut reader = None;
        // A process reads its clock during its first call, so that call begins the axis.
        for place in places.iter().take(own + 1) {
            let bytes = place.read(&mut reader).unwrap_or_default();
            for record in Records::new(bytes).flatten() {
                match record {
                    Record::Fact(fact) if fact.object == Object::PROCESS => facts.add(&fact),
                    Record::Fact(fact)
                        if (fact.object.kind, fact.key) == (ObjectKind::Module, key::PATH) =>
                    {
                        modules.push(fact.bytes.strip_suffix(b"\0").unwrap_or(fact.bytes).into());
                    }
                    Record::Clock { ticks, raw_ns, wall_ns } if raw_ns < MAX_NS as u64 => {
                        clocks.push((ticks.0 as i64, raw_ns as i64, wall_ns as i64));
                    }
                    Record::Note(note) => exited |= note.kind == NoteKind::EXIT,
                    Record::Call(call) => {
                        first_call = Some(first_call.map_or(call.start, |it| it.min(call.start)));
                    }
                    _ => {}
                }
            }
            limits::CLOCKS.check(clocks.len(), &place.file.path)?;
        }
        clocks.sort_unstable();
        clocks.dedup_by_key(|clock| clock.0);

        let first_call = first_call.map(|ticks| ticks.0 as i64);
        let base = clocks.first().map(|clock| clock.0).or(first_call).unwrap_or(0);
        let readings = clocks.iter().filter_map(|it| Some((it.0.checked_sub(base)?, it.1)));
        let points = if clocks.is_empty() { vec![(0, 0)] } else { readings.collect() };
        let raw_clock = Line::joining(base, points);
        let start = raw_clock.map(first_call.map_or(base, |it| it.min(base)));
        let mut walls = clocks.iter().filter(|it| it.2 > 0).map(|it| it.2 - it.1);
        let wall = walls
            .next()
            .map(|first| (first, walls.map(|later| later.abs_diff(first)).max().unwrap_or(0)));
        let settings = facts.bytes(Object::PROCESS, key::SETTINGS).unwrap_or_default();
        Ok(Self {
            settings: Settings::from_fact(settings),
            has_rate: clocks.len() > 1 || first_call.is_none(),
            start: start.clamp(-MAX_NS, MAX_NS),
            shift: 0,
            places,
            facts,
            raw_clock,
            wall,
            exited,
            modules,
        })
    }

    pub fn int(&self, key: u32) -> Option<u64> {
        self.facts.int(Object::PROCESS, key)
    }

    pub fn text(&self, key: u32) -> Option<String> {
        self.facts.text(Object::PROCESS, key)
    }

    /// For `record`, that of the program which it started.
    pub fn pid(&self) -> u32 {
        self.int(key::RECORDED_PID).or(self.int(key::PID)).unwrap_or(0) as u32
    }

    pub fn host(&self) -> String {
        self.text(key::HOST).unwrap_or_default()
    }

    pub fn rank(&self) -> Option<u32> {
        self.int(key::RANK).and_then(|rank| rank.try_into().ok())
    }

    pub fn command(&self) -> Vec<String> {
        self.facts.texts(Object::PROCESS, key::COMMAND)
    }

    pub fn is_imported(&self) -> bool {
        self.text(key::IMPORTED).is_some()
    }

    pub fn is_recorder(&self) -> bool {
        self.int(key::RECORDED_PID).is_some()
    }

    /// Whether this machine has a live process with its pid and its time of birth.
    pub fn is_running(&self) -> bool {
        // A process that is dead and not yet reaped has no memory.
        const MEMORY_SIZE: usize = 23;
        let pid = self.pid().to_string();
        self.places.iter().any(|place| place.file.index.layout() == Layout::Part)
            && host::start_time(&pid).is_some_and(|started| self.int(key::STARTED) == Some(started))
            && host::process_status(&pid, MEMORY_SIZE) > Some(0)
    }
}
