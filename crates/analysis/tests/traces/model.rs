use clscope_analysis::CommandState::{Failed, NeverFinished, NotSampled, Timed, Untimed};
use clscope_analysis::synthetic::{Arg, Outcome, Work, load};
use clscope_analysis::{
    CallId, CommandId, Dependency, HostTime, Lanes, ObjectKind, ProcessId, QueueId, Replay, Span,
    WaitTarget,
};
use clscope_format::api::id;
use clscope_format::{Call, NoteKind, Record, key};

use crate::{MS, SECOND, app, states};

#[test]
fn each_outcome_has_its_state() {
    let (mut app, queue, kernel) = app(1);
    use Outcome as O;
    for outcome in [O::Timed, O::NotSampled, O::Untimed, O::Failed(-5), O::NeverFinished] {
        app.enqueue(queue, Work { outcome, ..Work::launch(kernel, 10) });
    }
    app.finish(queue);
    let (trace, _) = load([app]);
    assert_eq!(states(&trace), [Timed, NotSampled, Untimed, Failed, NeverFinished]);
    assert_eq!(trace.queues[0].commands()[3].error(), Some(-5));
}

#[test]
fn threads_share_a_queue_and_replay_in_order_of_time() {
    let (mut app, queue, kernel) = app(1);
    for launch in 0..9000 {
        app.thread(1 + launch % 3);
        app.launch(queue, kernel, 100 + u64::from(launch));
    }
    // The first stream gets the times of commands whose calls are in later ones.
    app.thread(1);
    app.finish(queue);
    let (trace, _file) = load([app]);
    assert!(trace.commands().map(|it| it.1.duration()).eq((100..9100).map(Some)));
    let (mut replay, mut commands) = (trace.replay(), Vec::new());
    while let Some(call) = replay.next_call() {
        commands.extend(call.command.map(|command| command.index));
    }
    assert!(commands.into_iter().eq(0..9000));
}

#[test]
fn a_replay_of_some_functions_is_the_whole_one_less_the_others() {
    let (mut app, queue, kernel) = app(1);
    for launch in 0..300 {
        app.thread(1 + launch % 3);
        // Now and then, whole chunks hold nothing else.
        let others = if launch % 100 == 7 { 30_000 } else { launch % 4 };
        (0..others).for_each(|_| app.call(id::clFlush, 5, &[]));
        app.launch(queue, kernel, 100);
    }
    app.finish(queue);
    let (trace, _file) = load([app]);
    let list = |mut replay: Replay| {
        let mut calls = Vec::new();
        while let Some(call) = replay.next_call() {
            calls.push((call.function, call.id, call.command));
        }
        calls
    };
    let mut expected = list(trace.replay());
    expected.retain(|call| call.0 != id::clFlush);
    assert_eq!(expected.len(), 301);
    assert_eq!(list(trace.replay_of(|function| function != id::clFlush)), expected);
}

#[test]
fn a_long_call_keeps_its_duration() {
    let (mut app, ..) = app(1);
    [5, 3600 * SECOND, 70 * MS].into_iter().for_each(|ns| app.call(id::clBuildProgram, ns, &[]));
    let (trace, _) = load([app]);
    let durations: Vec<_> = trace.threads[0].calls.iter().map(|it| it.span.duration()).collect();
    assert_eq!(durations, [5, 3600 * SECOND, 70 * MS]);
}

#[test]
fn events_are_resolved_in_each_process() {
    let scripts = [1, 2].map(|pid| {
        let (mut app, queue, kernel) = app(pid);
        let [user, first, foreign] = [(); 3].map(|()| app.object(ObjectKind::Event));
        app.call(id::clCreateUserEvent, 10, &[("return", Arg::Object(user))]);
        app.enqueue(queue, Work { event: Some(first), ..Work::launch(kernel, 10) });
        app.enqueue(queue, Work { waits: &[first, user, foreign], ..Work::launch(kernel, 10) });
        app.call(id::clSetUserEventStatus, 10, &[("event", Arg::Object(user))]);
        app.call(id::clWaitForEvents, 10, &[("waits", Arg::Objects(&[first]))]);
        app.finish(queue);
        app
    });
    let (trace, _file) = load(scripts);
    let (order, queue) = (&trace.order, QueueId(1));
    let first = Dependency::Command(CommandId { queue, index: 0 });
    let list = order.wait_list(CommandId { queue, index: 1 });
    assert_eq!(list, [first, Dependency::UserEvent(1), Dependency::Unknown]);
    assert_eq!(order.user_events[1].set.map(|set| (set.0.index, set.1)), Some((3, 0)));
    assert_eq!(order.awaited(&order.waits[2]), [first]);
    assert_eq!(order.waits[3].target, WaitTarget::Queue(queue));
    let named = trace.decode(order.waits[3].call).unwrap().object("queue").unwrap();
    assert_eq!((named.to_string(), trace.owner(named)), ("queue#2".into(), Some(ProcessId(1))));
}

#[test]
fn memory_lives_until_its_last_release_and_addresses_are_reused() {
    let (mut app, ..) = app(1);
    let buffer = [("memory", Arg::Object(app.buffer(100)))];
    for function in [id::clRetainMemObject, id::clReleaseMemObject, id::clReleaseMemObject] {
        app.call(function, 1000, &buffer);
    }
    for size in [64, 16] {
        app.call(id::clSVMAlloc, 1000, &[("size", Arg::Int(size)), ("return", Arg::Int(4096))]);
        app.now += 1000;
        app.call(id::clSVMFree, 1000, &[("ptr", Arg::Int(4096))]);
    }
    let (trace, _) = load([app]);
    let steps: Vec<_> = trace.memory_use(|_| true).iter().map(|it| (it.0.0, it.1)).collect();
    assert_eq!(steps, [(1000, 100), (3000, 0), (5000, 64), (6000, 0), (8000, 16), (9000, 0)]);
    let at = |offset: u64, time| {
        let found = trace.shared_memory_at(ProcessId(0), 4096 + offset, HostTime(time));
        found.map(|(allocation, offset)| format!("{}+{offset}", allocation.object))
    };
    let found = [at(40, 5500), at(40, 7000), at(40, 8500), at(8, 8500)];
    assert_eq!(found, [Some("svm#1+40".into()), None, None, Some("svm#2+8".into())]);
}

#[test]
fn a_call_belongs_to_the_innermost_range_and_pauses_are_unrecorded() {
    let (mut app, ..) = app(1);
    use NoteKind as N;
    for kind in [N::RANGE_BEGIN, N::RANGE_BEGIN, N::RANGE_END, N::PAUSED, N::RESUMED] {
        app.note(kind, "step");
        app.now += 10;
        app.call(id::clUnloadCompiler, 90, &[]);
    }
    let (trace, _) = load([app]);
    let around = [0, 1, 2].map(|index| trace.range_around(CallId { index, ..CallId::default() }));
    assert_eq!(around, [Some(0), Some(1), Some(0)]);
    assert_eq!((trace.ranges[0].closed, trace.ranges[0].span.end), (false, trace.span.end));
    assert_eq!(trace.processes[0].unrecorded, [Span::new(HostTime(300), HostTime(400))]);
    assert!(trace.is_partial());
}

#[test]
fn the_site_of_a_call_is_the_first_frame_in_the_user_s_code() {
    let (mut app, ..) = app(1);
    let stack = app.object(ObjectKind::Stack);
    app.fact(stack, key::ADDRESSES, [16u64, 32].map(u64::to_le_bytes).as_flattened());
    let frames = [("cl::finish", "/x/CL/opencl.hpp"), ("step", "/src/app.cpp")];
    for (function, file) in frames.map(|it| (it.0.as_bytes(), it.1.as_bytes())) {
        app.stream().record(&Record::Symbol { address: 16, function, file, line: 12 });
    }
    let (function, start) = (id::clFinish, clscope_analysis::synthetic::ticks(0));
    let call = Call {
        function,
        start,
        end: start,
        depth: 0,
        error: None,
        stack: Some(1),
        command: None,
        body: &[],
    };
    app.stream().record(&Record::Call(call));
    let (trace, _file) = load([app]);
    let site = trace.decode(CallId::default()).unwrap().site().unwrap();
    assert_eq!((site.to_string(), trace.frames(stack).len()), ("step at app.cpp:12".into(), 3));
}

#[test]
fn lanes_are_as_few_as_can_be_and_never_overlap() {
    let mut lanes = Lanes::default();
    let spans = [(0, 10), (1, 4), (2, 9), (4, 6), (10, 11), (10, 12), (3, 5)];
    let placed = spans.map(|(start, end)| lanes.place(Span::new(HostTime(start), HostTime(end))));
    assert_eq!((placed, lanes.count()), ([0, 1, 2, 1, 0, 1, 3], 4));
}
