//! What a plain recording holds.

use clscope_format::{Record, Records, TraceFile};
use clscope_tests::{Driver, Lab, Run, case, number, on_cpu_drivers, program};

on_cpu_drivers!(every_command_is_timed_and_sized, calls_keep_their_thread_and_result);

fn every_command_is_timed_and_sized(driver: Driver) {
    let lab = Lab::on(driver);
    let recording = lab.record(&[], lab.command(program("every_command")));
    let printed = recording.output.stdout.clone();
    let trace = recording.succeeded();
    let enqueues =
        trace.calls().into_iter().filter(|call| call["name"].to_string().contains("Enq"));
    let enqueues: Vec<_> = enqueues.collect();
    let commands = trace.commands();
    assert_eq!((commands.len(), enqueues.len()), (printed.lines().count(), commands.len()));

    for (line, command) in printed.lines().zip(commands) {
        let (function, bytes) = line.split_once(' ').unwrap();
        let call = enqueues.iter().find(|call| call["start_ns"] == command["call_start_ns"]);
        assert_eq!(call.expect("a command's call")["name"], function);
        assert!(command["raw_end_ns"].is_u64(), "{function} has no stamps: {command}");
        if let Ok(bytes) = bytes.parse::<u64>() {
            assert_eq!(command["bytes"], bytes, "{function}");
            assert!(number(command, "start_ns") <= number(command, "end_ns"), "{command}");
        }
    }
    trace.assert_whole(2);
}

fn calls_keep_their_thread_and_result(driver: Driver) {
    let lab = Lab::on(driver);
    let trace = lab.record(&[], lab.command(case("invalid_arguments"))).succeeded();
    let results = |name: &str| -> Vec<_> {
        let calls = trace.calls().into_iter().filter(|call| call["name"] == name);
        calls.map(|call| call["result"].as_i64().unwrap()).collect()
    };
    assert_eq!(results("clEnqueueNDRangeKernel")[..5], [-36, -53, -54, -52, 0]);
    // The last of these passed no errcode_ret.
    assert_eq!(results("clCreateKernel"), [0, 0, -30, -46, -46]);
    for call in trace.calls() {
        assert_eq!(call["tid"], call["pid"]);
        assert!(number(call, "start_ns") <= number(call, "end_ns"), "{call}");
    }
}

/// Under `--stacks` no call takes the short ways of `call/frequent.rs`.
#[test]
fn frequent_calls_are_recorded_as_all_others_are() {
    let lab = Lab::new();
    let records = |flags: &[&str]| {
        let trace = lab.record(flags, lab.command(program("every_launch"))).succeeded();
        trace.assert_whole(400);
        let file = TraceFile::open(&trace.path).unwrap();
        let (mut reader, mut calls) = (file.reader().unwrap(), Vec::new());
        for chunk in file.chunks() {
            for record in Records::new(reader.read(chunk).unwrap()) {
                if let Record::Call(call) = record.unwrap()
                    && ["clSetKernelArg", "clEnqueueNDRangeKernel"].contains(&call.function.name())
                {
                    calls.push((call.function, call.error, call.command, call.body.to_vec()));
                }
            }
        }
        calls
    };
    let (short, general) = (records(&[]), records(&["--stacks"]));
    assert!(short.len() >= 400 * 11 && short.len() == general.len());
    short.iter().zip(&general).for_each(|(short, general)| assert_eq!(short, general));
}

#[test]
fn only_the_program_s_own_calls_are_recorded() {
    let lab = Lab::new();
    let trace = lab.record(&[], lab.command(case("plain"))).succeeded();
    for (name, count) in [
        ("clGetPlatformIDs", 1),
        ("clEnqueueNDRangeKernel", 100),
        ("clEnqueueReadBuffer", 2),
        ("clFinish", 1),
        ("clReleaseContext", 1),
    ] {
        assert_eq!(trace.call_count(name), count, "{name}");
    }
    assert_eq!(trace.total("calls", "count"), 117);
    assert_eq!(trace.report()["complete"], true);
}

#[test]
fn a_trace_names_its_program_and_device_where_there_is_no_opencl() {
    let lab = Lab::new();
    let recorded = lab.record(&[], lab.steps("launch bump 3")).succeeded();
    let elsewhere = Lab::with_drivers(&[]).trace(&recorded.path);
    let devices = elsewhere.command(&["devices", "--json"]).succeed().json();
    assert_eq!(devices["devices"][0]["name"], lab.device_names()[0]);
    assert_eq!(elsewhere.table("processes")[0]["command"][2], "bump");
    assert_eq!(elsewhere.table("queues")[0]["id"], "queue#1");
}

#[test]
fn callbacks_are_spans_on_the_thread_that_ran_them() {
    let lab = Lab::new();
    let trace = lab.record(&[], lab.command(case("callback_chain"))).succeeded();
    let calls = trace.calls();
    let named = |call: &&serde_json::Value| call["name"].as_str().unwrap().to_lowercase();
    let is_span = |call: &&_| named(call).contains("callback") && !named(call).starts_with("clset");
    let spans: Vec<_> = calls.iter().copied().filter(is_span).collect();
    assert_eq!(spans.len(), 50);
    let launches = calls.iter().filter(|call| call["name"] == "clEnqueueNDRangeKernel");
    let within_a_span = launches.filter(|launch| {
        spans.iter().any(|span| {
            span["tid"] == launch["tid"]
                && number(span, "start_ns") <= number(launch, "start_ns")
                && number(launch, "end_ns") <= number(span, "end_ns")
        })
    });
    assert_eq!(within_a_span.count(), 49);
}

#[test]
fn record_leaves_the_program_s_streams_and_status_alone() {
    let lab = Lab::new();
    let line = "echo in | clscope record --quiet -o t.clscope -- sh -c 'cat; echo err >&2; \"$0\" $1' \
                \"$STEPS\" 'launch bump 1 say out exit 42'";
    let output = lab.shell(line).env("STEPS", program("steps")).run().exited(42);
    assert_eq!((&*output.stdout, &*output.stderr), ("in\nout\n", "err\n"));
}

#[test]
fn the_summary_goes_to_stderr() {
    let lab = Lab::new();
    let output = lab.recorder(&["-o", "t.clscope"], lab.steps("launch red 7")).succeed();
    assert_eq!(output.stdout, "");
    output.assert_says("t.clscope");
    output.assert_says("red");
}
