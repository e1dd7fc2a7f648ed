//! No file makes a reader panic. Checksums stop chance damage, so these files are changed first and
//! sealed afterwards.
//!
//! For a longer search, set `PROPTEST_CASES`, `PROPTEST_RNG_SEED`, and `HOSTILE_TRACES` to a folder
//! of real traces to start from.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clscope_analysis::synthetic::{Arg, Work, launches, write, write_chunks};
use clscope_analysis::{Filter, HostTime, ObjectKind, Options, Selection, Source};
use clscope_format::api::id;
use clscope_format::chunk::Header;
use clscope_format::{
    Compressor, Deltas, DeviceTime, Encoder, FunctionId, NoteKind, Record, Records, TraceFile,
};
use clscope_report::{Report, log};
use clscope_viewer::Viewer;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

type Chunks = Vec<(Header, Vec<u8>)>;

static SEEDS: LazyLock<Vec<Chunks>> = LazyLock::new(|| {
    let mut busy = launches(8, 12);
    busy.rank(1, 2, "other");
    let (device, kernel) = (busy.device("Second"), busy.kernel("_Z1fv"));
    let (queue, [user, event]) =
        (busy.queue(device), [(); 2].map(|()| busy.object(ObjectKind::Event)));
    busy.call(id::clCreateUserEvent, 10, &[("return", Arg::Object(user))]);
    busy.call(id::clSVMAlloc, 10, &[("size", Arg::Int(64)), ("return", Arg::Int(4096))]);
    busy.enqueue(queue, Work { waits: &[user], event: Some(event), ..Work::launch(kernel, 500) });
    busy.thread(9);
    busy.call(id::clSetUserEventStatus, 10, &[("event", Arg::Object(user))]);
    busy.enqueue(
        queue,
        Work { blocking: true, waits: &[event], ..Work::transfer(id::clEnqueueReadBuffer, 8, 90) },
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    write(file.path(), [busy, crate::contents::ordinary()]).unwrap();
    let real = std::env::var_os("HOSTILE_TRACES").map(|folder| std::fs::read_dir(folder).unwrap());
    let real = real.into_iter().flatten().map(|entry| entry.unwrap().path());
    real.chain([PathBuf::from(file.path())]).map(|path| unpack(&path)).collect()
});

fn unpack(path: &Path) -> Chunks {
    let file = TraceFile::open(path).unwrap();
    let mut reader = file.reader().unwrap();
    file.chunks().iter().map(|chunk| (chunk.header, reader.read(chunk).unwrap().to_vec())).collect()
}

/// One change: to which chunk, where in it, of which kind, and to what.
type Change = (Index, Index, u8, u64);

fn changes() -> impl Strategy<Value = Vec<Change>> {
    let near_a_power =
        (0..64u32, -2..3i64).prop_map(|(bit, off)| (1u64 << bit).wrapping_add_signed(off));
    let value = prop_oneof![0..12u64, near_a_power, Just(u64::MAX), any::<u64>()];
    prop::collection::vec((any::<Index>(), any::<Index>(), any::<u8>(), value), 1..12)
}

fn apply(chunks: &mut Chunks, (chunk, place, kind, value): Change) {
    let (header, bytes) = chunk.get_mut(chunks);
    match kind {
        0 => header.sequence = value,
        1 => header.stream = value as u32,
        2 => header.process = value,
        3 => header.lost = value,
        4 => header.inside = Some((id::clFinish, clscope_format::Ticks(value))),
        _ if bytes.is_empty() => {}
        5..8 => bytes.truncate(place.index(bytes.len())),
        8..64 => *place.get_mut(bytes) = value as u8,
        _ => {
            let word = value.to_le_bytes();
            let mut records: Vec<_> = Records::new(bytes).flatten().collect();
            if !records.is_empty() {
                change_field(place.get_mut(&mut records), kind % 8, value, &word);
            }
            *bytes = encode(&records);
        }
    }
}

fn change_field<'a>(record: &mut Record<'a>, field: u8, value: u64, word: &'a [u8]) {
    match (record, field) {
        (Record::Clock { ticks, .. }, 0..3) => ticks.0 = value,
        (Record::Clock { raw_ns, .. }, 3..6) => *raw_ns = value,
        (Record::Clock { wall_ns, .. }, _) => *wall_ns = value,
        (Record::Fact(fact), 0) => fact.object.number = value,
        (Record::Fact(fact), 1..3) => fact.key = clscope_format::key::PID + value as u32 % 16,
        (Record::Fact(fact), _) => fact.bytes = word,
        (Record::Times(times), 0..4) => times.stamps[usize::from(field)] = Some(DeviceTime(value)),
        (Record::Times(times), 4) => times.sequence = value,
        (Record::Times(times), 5) => times.queue = value,
        (Record::Times(times), _) => {
            times.stamps.iter_mut().flatten().for_each(|it| it.0 = it.0.wrapping_add(value))
        }
        (Record::Note(note), 0..3) => note.at.0 = value,
        (Record::Note(note), _) => {
            (note.kind, note.values) = (NoteKind(value as u32 % 12), [value; 2])
        }
        (Record::Call(call), 0) => call.start.0 = value,
        (Record::Call(call), 1) => call.end.0 = value,
        (Record::Call(call), 2) => call.function = FunctionId::from_index(value % 200).unwrap(),
        (Record::Call(call), 3) => call.depth = value as u8,
        (Record::Call(call), _) => {
            let command = call.command.get_or_insert_default();
            match field {
                4 => command.queue = value,
                5 => command.sequence = value,
                6 => command.flags = value as u8,
                _ => command.detail = value,
            }
        }
        _ => {}
    }
}

fn encode(records: &[Record<'_>]) -> Vec<u8> {
    let (mut bytes, mut length, mut deltas) = (vec![0; 128 << 10], 0, Deltas::default());
    for record in records {
        let mut encoder = Encoder::new(&mut bytes[length..]);
        encoder.record(record, &mut deltas);
        length += encoder.finish().unwrap_or(0);
    }
    bytes.truncate(length);
    bytes
}

fn read_in_every_way(path: &Path) {
    let Ok(source) = Source::open(&[path], Options::default()) else { return };
    let window =
        Filter { from: Some(HostTime(3000)), to: Some(HostTime(2_000_000)), ..Filter::default() };
    for filter in [Filter::default(), window] {
        let report = Report::read(&source, &filter, &|_, _| {}).unwrap();
        assert!(!report.text(usize::MAX).contains(|c: char| c.is_control() && c != '\n'));
        serde_json::to_writer(std::io::sink(), &report).unwrap();
    }
    let trace = source.load(&|_, _| {}).unwrap();
    let missed =
        log::write(&trace, &Selection::all(&trace), log::Style::default(), &mut std::io::sink());
    assert_eq!(missed.unwrap(), 0);
    for (_, command) in trace.commands() {
        let span = trace.place(command);
        assert!(HostTime(0) <= span.start && span.start <= span.end && span.end <= trace.span.end);
    }
    let mut viewer = Viewer::new(trace, Default::default(), 80, 24);
    for keys in "b,l,f,],g,Enter,x,k,m,Esc . .,Esc p,0 Space,2,3,4,5,6".split(',') {
        assert!(!viewer.press(keys).text().contains(|c: char| c.is_control() && c != '\n'));
    }
}

fn config() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    match config.rng_seed {
        RngSeed::Random => ProptestConfig { rng_seed: RngSeed::Fixed(1), ..config },
        _ => config,
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_records_can_be_read(seed in any::<Index>(), changes in changes()) {
        let mut chunks = seed.get(&SEEDS).clone();
        changes.into_iter().for_each(|change| apply(&mut chunks, change));
        let (file, mut compressor) = (tempfile::NamedTempFile::new().unwrap(), Compressor::default());
        write_chunks(file.path(), chunks.iter().map(|it| compressor.compress(it.0, &it.1))).unwrap();
        read_in_every_way(file.path());
    }
}
