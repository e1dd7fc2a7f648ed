use std::fs;
use std::path::Path;

use clscope_analysis::synthetic::{Script, launches, write, write_chunks};
use clscope_analysis::{Ending, Error, Options, Problem, Source, Trace};
use clscope_format::chunk::{Codec, Header, MAX_LENGTH};
use clscope_format::settings::Settings;
use clscope_format::{Compressor, Object, key};
use tempfile::tempdir;

use crate::{MS, app};

fn rank(rank: u32, host: &str) -> Script {
    let mut app = Script::with_id(rank.into(), 77);
    app.rank(rank, 5, host);
    let (device, kernel) = (app.device("Some GPU"), app.kernel("bump"));
    let queue = app.queue(device);
    app.launch(queue, kernel, MS);
    app.finish(queue);
    app
}

fn open(paths: &[&Path]) -> Trace {
    Trace::open(paths).unwrap()
}

/// 10,000 launches, without the second chunk or the first two of their thread.
fn without_chunks(sequences: &[u64], settings: &Settings) -> Trace {
    let (folder, mut app) = (tempdir().unwrap(), launches(1, 10_000));
    app.settings(settings);
    let mut chunks = app.end();
    chunks.retain(|it| it.header.stream == 0 || !sequences.contains(&it.header.sequence));
    write_chunks(&folder.path().join("a.clscope"), chunks).unwrap();
    let trace = open(&[folder.path()]);
    for (id, command) in trace.commands() {
        assert_eq!(trace.command_of(command.call()), Some(id));
    }
    trace
}

#[test]
fn a_missing_chunk_is_damage() {
    let trace = without_chunks(&[1], &Settings::default());
    assert!(!trace.is_complete() && trace.processes[0].damaged);
    assert!((8000..10_000).contains(&trace.commands().count()));
}

#[test]
fn what_a_ring_dropped_is_not_damage() {
    let trace = without_chunks(&[0, 1], &Settings { ring: Some(1 << 20), ..Settings::default() });
    assert!(trace.is_complete() && trace.is_partial());
    assert_eq!(trace.processes[0].unrecorded[0].end, trace.span.start);
    assert_eq!(trace.queues[0].timed, trace.commands().count());
}

#[test]
fn parts_are_read_beside_their_file_and_nothing_counts_twice() {
    let folder = tempdir().unwrap();
    let (file, parts) =
        (folder.path().join("run.clscope"), folder.path().join("run.clscope.parts"));
    fs::create_dir(&parts).unwrap();
    fs::write(parts.join("lock"), "x").unwrap();
    write(&parts.join("1.clscope"), [launches(1, 10), launches(2, 10)]).unwrap();
    assert_eq!(open(&[&file]).commands().count(), 20);
    let source = Source::open(&[&file], Options::default()).unwrap();
    assert!(!source.has_changed());
    write(&file, [launches(1, 10)]).unwrap();
    assert!(source.has_changed());
    let trace = open(&[&file, folder.path()]);
    assert_eq!((trace.commands().count(), trace.is_complete()), (20, true));
}

#[test]
fn an_exec_chain_is_one_process() {
    let images = [1, 2].map(|id| {
        let mut image = Script::with_id(id, 50);
        image.fact(Object::PROCESS, key::STARTED, &9u64.to_le_bytes());
        image.buffer(id);
        image.exits = id == 2;
        image
    });
    let (trace, _) = clscope_analysis::synthetic::load(images);
    assert_eq!((trace.processes.len(), trace.processes[0].ending), (1, Ending::Exited(None)));
    let buffers: Vec<_> = trace.allocations.iter().map(|it| it.object.to_string()).collect();
    assert_eq!(buffers, ["buffer#1", "buffer#2"]);
}

#[test]
fn hosts_line_up_by_wall_clock_and_keep_equal_pids_apart() {
    let (folder, mut late) = (tempdir().unwrap(), rank(1, "b"));
    late.wall_offset = 7 * MS as i64;
    write(&folder.path().join("0.clscope"), [rank(0, "a")]).unwrap();
    write(&folder.path().join("1.clscope"), [late]).unwrap();
    let starts = |host: &str, ns: i64| {
        let options = Options { host_offsets: vec![(host.into(), ns)], ..Options::default() };
        let trace = Source::open(&[folder.path()], options)?.load(&|_, _| {})?;
        Ok::<Vec<_>, Error>(trace.processes.iter().map(|it| (it.pid, it.span.start.0)).collect())
    };
    assert_eq!(starts("b", 0).unwrap(), [(77, 0), (77, 7_000_000)]);
    assert_eq!(starts("b", -9_000_000).unwrap(), [(77, 2_000_000), (77, 0)]);
    assert!(matches!(starts("c", 1), Err(Error::UnknownHost { .. })));
}

#[test]
fn missing_and_damaged_ranks_are_named_and_do_not_stop_the_rest() {
    let folder = tempdir().unwrap();
    let path = |rank: u32| folder.path().join(format!("{rank}.clscope"));
    [0, 2].into_iter().for_each(|number| write(&path(number), [rank(number, "a")]).unwrap());
    assert!(open(&[&path(0)]).is_complete());
    let bytes = fs::read(path(2)).unwrap();
    fs::write(path(2), &bytes[..bytes.len() - 70]).unwrap();
    fs::write(path(3), "not a trace").unwrap();
    let trace = open(&[folder.path()]);
    assert_eq!(trace.queues[0].timed, 1);
    assert!(matches!(&trace.problems[0], Problem::Unreadable { why } if why.contains("3.clscope")));
    let gaps = [(1, 1), (3, 4)].map(|(first, last)| Problem::MissingRanks { first, last });
    assert_eq!(trace.problems[1], Problem::Damaged { path: path(2), rank: Some(2) });
    assert_eq!(trace.problems[2..], gaps);
}

#[test]
fn ranks_left_from_a_larger_job_are_pointed_out() {
    let folder = tempdir().unwrap();
    let record = |name: &str, size: u32| {
        for rank in 0..size {
            let mut app = launches(100 * size + rank, 1);
            app.rank(rank, size, "a");
            write(&folder.path().join(format!("{name}{rank}.clscope")), [app]).unwrap();
        }
        open(&[folder.path()]).problems
    };
    assert_eq!(record("job", 4), []);
    assert_eq!(record("another", 2), []);
    assert_eq!(record("job", 3), [Problem::MixedJobs { least: 2, most: 4 }]);
}

#[test]
fn parts_have_the_numbers_and_times_of_the_whole() {
    let folder = tempdir().unwrap();
    write(&folder.path().join("job.clscope"), (0..5).rev().map(|it| rank(it, "a"))).unwrap();
    let source = Source::open(&[folder.path()], Options::default()).unwrap();
    let queues = |trace: Trace| -> Vec<_> {
        trace.queues.iter().map(|it| (it.object, trace[it.process].rank, it.span)).collect()
    };
    let parts: Vec<_> = source.parts(&|_, _| {}).map(|part| queues(part.unwrap())).collect();
    assert_eq!((parts.len(), parts.concat()), (5, queues(open(&[folder.path()]))));
}

#[test]
fn a_trace_in_temporary_files_is_the_same_trace() {
    let folder = tempdir().unwrap();
    write(&folder.path().join("a.clscope"), [launches(1, 40_000)]).unwrap();
    let options = Options { spill: true, ..Options::default() };
    let spilled = Source::open(&[folder.path()], options).unwrap().load(&|_, _| {}).unwrap();
    spilled.trim();
    let plain = open(&[folder.path()]);
    assert_eq!(plain.queues[0].timed, 40_000);
    assert!(spilled.threads[0].calls.iter().eq(plain.threads[0].calls.iter()));
    assert!(spilled.commands().map(|it| it.1.span()).eq(plain.commands().map(|it| it.1.span())));
}

#[test]
fn a_file_that_unpacks_to_far_too_much_is_refused_before_it_is_read() {
    let folder = tempdir().unwrap();
    let chunk =
        Compressor::default().compress(Header::new(Codec::Plain, 1, 1, 0), &[1; MAX_LENGTH]);
    let chunks = (0..2000).map(|sequence| {
        let mut chunk = chunk.clone();
        chunk.header.sequence = sequence;
        chunk
    });
    write_chunks(&folder.path().join("a.clscope"), chunks).unwrap();
    let error = Source::open(&[folder.path()], Options::default()).err().expect("an error");
    assert!(error.to_string().contains("more than 1,000 times its size"), "{error}");
}

#[test]
fn calls_of_a_file_that_has_gone_are_counted_as_missed() {
    let (mut app, queue, kernel) = app(1);
    app.launch(queue, kernel, MS);
    let (trace, file) = clscope_analysis::synthetic::load([app]);
    drop(file);
    let mut replay = trace.replay();
    assert!(replay.next_call().is_none());
    assert_eq!(replay.missed(), 1);
}
