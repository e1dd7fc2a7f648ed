//! Records and files: round trips, cuts and damage.

use std::fs;

use clscope_format::api::{COUNT, id};
use clscope_format::chunk::{Codec, FILE_HEADER_SIZE, Header, Layout};
use clscope_format::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

/// Makes one record of each kind from plain numbers and bytes.
type Seed = (u8, [u64; 6], Vec<u8>);

fn record((kind, [a, b, c, d, e, f], bytes): &Seed) -> Record<'_> {
    let present = |bit: u64| f >> bit & 1 == 1;
    let stamp = |bit, time: &u64| present(bit).then_some(DeviceTime(*time));
    match kind % 8 {
        0 => Record::Thread { tid: *a as u32, name: &bytes[..bytes.len().min(15)] },
        1 => Record::Clock { ticks: Ticks(*a), raw_ns: *b, wall_ns: *c },
        2 => Record::Fact(Fact {
            object: Object::new(ObjectKind::Buffer, a >> 5),
            device: *b,
            key: *c as u32,
            continues: present(0),
            bytes,
        }),
        3 => Record::Times(Times {
            queue: *a,
            sequence: *b,
            status: *e as i32,
            waited: present(4),
            stamps: [stamp(0, c), stamp(1, d), stamp(2, e), stamp(3, a)],
        }),
        4 => Record::Note(Note {
            kind: NoteKind(*a as u32),
            at: Ticks(*b),
            values: [*c, *d],
            text: bytes,
        }),
        5 => Record::Symbol { address: *a, function: bytes, file: b"a.c", line: *b as u32 },
        6 => Record::Sample { series: *a, at: Ticks(*b), value: *c as f64 / 7.0 },
        _ => Record::Call(Call {
            function: FunctionId::from_index(a % COUNT as u64).unwrap(),
            start: Ticks(*b),
            end: Ticks(*c),
            depth: *d as u8,
            error: present(0).then_some(*d as i32),
            stack: present(1).then_some(*e),
            command: present(2).then_some(Enqueued {
                queue: *a,
                sequence: *e,
                flags: *d as u8,
                detail: *b,
            }),
            body: bytes,
        }),
    }
}

fn seeds() -> impl Strategy<Value = Vec<Seed>> {
    let number = || prop_oneof![0..300u64, any::<u64>(), Just(u64::MAX)];
    vec(
        (
            any::<u8>(),
            [number(), number(), number(), number(), number(), number()],
            vec(any::<u8>(), 0..200),
        ),
        1..12,
    )
}

/// A packed file with one chunk for each list, and where each chunk ends.
fn packed(chunks: &[Vec<Seed>]) -> (Vec<u8>, Vec<usize>) {
    let mut ends = vec![FILE_HEADER_SIZE];
    let mut packer = Packer::new(Vec::new()).unwrap();
    for (stream, seeds) in chunks.iter().enumerate() {
        let mut builder = StreamBuilder::new(7, stream as u32);
        seeds.iter().for_each(|seed| builder.record(&record(seed)));
        let [chunk] = &builder.finish()[..] else { panic!("the records fit one chunk") };
        packer.add(chunk).unwrap();
        ends.push(ends[stream] + Header::SIZE + chunk.header.span as usize);
    }
    (packer.finish().unwrap(), ends.split_off(1))
}

/// Records by stream.
type Found = Vec<(usize, Vec<u8>)>;

/// Each chunk that can be read, and whether the file passes for whole.
fn read(bytes: &[u8]) -> Result<(Found, bool), FileError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let index = TraceFile::open(file.path())?;
    let mut reader = index.reader()?;
    let chunks = index.chunks().iter().filter_map(|chunk| {
        Some((chunk.header.stream as usize, reader.read(chunk).ok()?.to_vec()))
    });
    let chunks: Vec<_> = chunks.collect();
    let whole = index.is_intact() && chunks.len() == index.chunks().len();
    Ok((chunks, whole))
}

fn assert_faithful(found: &[(usize, Vec<u8>)], written: &[Vec<Seed>]) {
    for (stream, bytes) in found {
        let records: Vec<_> = Records::new(bytes).map(Result::unwrap).collect();
        assert_eq!(records, written[*stream].iter().map(record).collect::<Vec<_>>());
    }
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn records_come_back_as_written(chunks in vec(seeds(), 0..5)) {
        let (found, whole) = read(&packed(&chunks).0).unwrap();
        prop_assert!(whole && found.len() == chunks.len());
        assert_faithful(&found, &chunks);
    }

    #[test]
    fn a_cut_file_gives_its_whole_chunks_and_says_that_it_is_cut(chunks in vec(seeds(), 1..5), cut: Index) {
        let (bytes, ends) = packed(&chunks);
        let length = FILE_HEADER_SIZE + cut.index(bytes.len() - FILE_HEADER_SIZE);
        let (found, whole) = read(&bytes[..length]).unwrap();
        prop_assert!(!whole);
        prop_assert_eq!(found.len(), ends.iter().filter(|end| **end <= length).count());
        assert_faithful(&found, &chunks);
    }

    #[test]
    fn a_changed_byte_costs_one_chunk_at_most_and_is_noticed(chunks in vec(seeds(), 1..5), place: Index, change in 1..=255u8) {
        let (mut bytes, _) = packed(&chunks);
        let place = FILE_HEADER_SIZE + place.index(bytes.len() - FILE_HEADER_SIZE);
        bytes[place] ^= change;
        let (found, whole) = read(&bytes).unwrap();
        prop_assert!(!whole && found.len() + 1 >= chunks.len());
        assert_faithful(&found, &chunks);
    }

    #[test]
    fn any_bytes_decode_to_fewer_values_than_a_full_record_allows(bytes in vec(any::<u8>(), 0..120), function in 0..COUNT as u64) {
        prop_assert!(Records::new(&bytes).count() <= bytes.len());
        let seed = (7, [function, 0, 0, 0, 0, 0], bytes);
        let Record::Call(call) = record(&seed) else { unreachable!() };
        let items: usize = call.args().filter_map(|(_, value)| value.list()).map(|list| list.ints().count()).sum();
        prop_assert!(items + 2 * call.bindings().count() <= seed.2.len());
    }
}

fn encoded(write: impl FnOnce(&mut Encoder<'_>)) -> Vec<u8> {
    let mut buffer = vec![0; 256];
    let mut encoder = Encoder::new(&mut buffer[..]);
    write(&mut encoder);
    let length = encoder.finish().unwrap();
    buffer[..length].into()
}

#[test]
fn later_kinds_functions_and_fields_are_skipped() {
    let ints =
        |values: &[u64]| encoded(|encoder| values.iter().for_each(|value| encoder.int(*value)));
    let (unknown_kind, unknown_function) =
        (ints(&[31, 1, 2, 3]), ints(&[32 + 5000, 200, 10, 0, 9]));
    let (longer_clock, flush) =
        (ints(&[2, 1, 2, 3, 99]), ints(&[32 + id::clFlush.index() as u64, 2, 5, 0]));
    let bytes = [unknown_kind, unknown_function, longer_clock, flush].concat();
    let records: Vec<_> = Records::new(&bytes).map(Result::unwrap).collect();
    let [Record::Clock { wall_ns: 3, .. }, Record::Call(call)] = records[..] else {
        panic!("{records:?}")
    };
    assert_eq!((call.start, call.end), (Ticks(111), Ticks(116)));
    assert_eq!(call.arg("queue"), Value::Unknown);
}

#[test]
fn a_process_killed_while_sealing_leaves_its_records_once() {
    let records = encoded(|encoder| {
        encoder.record(&Record::Thread { tid: 5, name: b"main" }, &mut Deltas::default())
    });
    let header = |codec, length| Header {
        span: records.len() as u32,
        length,
        ..Header::new(codec, 7, 1, 0)
    };
    let sealed =
        header(Codec::Plain, records.len() as u32).sealed(Codec::Plain, &records).to_bytes();
    let torn = vec![0; records.len()];
    for (open_length, copy) in [(records.len(), &torn), (records.len(), &records), (0, &records)] {
        let open = header(Codec::Open, open_length as u32).to_bytes();
        let part =
            [&Layout::Part.file_header()[..], &sealed, copy, &[0; 5000], &open, &records].concat();
        assert_eq!(read(&part).unwrap(), (vec![(1, records.clone())], true));
    }
}

#[test]
fn files_that_are_no_traces_say_why() {
    let mut newer = Layout::Packed.file_header();
    newer[8] = VERSION as u8 + 1;
    assert!(matches!(read(b""), Err(FileError::Empty(_))));
    assert!(matches!(read(b"{\"traceEvents\": []}"), Err(FileError::Foreign(_))));
    assert!(matches!(read(b"CLSCOPE\0\x01"), Err(FileError::BadHeader(_))));
    assert!(matches!(read(&newer), Err(FileError::TooNew { .. })));
}
