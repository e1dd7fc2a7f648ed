//! What keys and the mouse do.

use std::time::Duration;

use clscope_analysis::{Filter, synthetic};
use clscope_viewer::Options;

use crate::scenes::{MS, Scene, Screen, pipeline, queues, ranks, sampled, troubled};

#[track_caller]
fn assert_has(text: String, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text}");
}

#[test]
fn zooming_and_panning_stay_inside_the_run() {
    let mut scene = Scene::of([pipeline()]);
    let run = scene.window();
    assert!(scene.press("w w").window().duration() < run.duration() / 2);
    let zoomed = scene.window();
    assert!(scene.press("d").window().start > zoomed.start);
    assert_eq!(scene.press("a").window(), zoomed);
    assert_eq!(scene.press(&"d ".repeat(30)).window().end, run.end);
    assert_eq!(scene.press("s s s").window(), run);
    assert_eq!(scene.press("l f").window().duration(), 5 * MS * 5 / 4);
    assert_eq!(scene.press("0").window(), run);
}

#[test]
fn bursts_of_work_are_fitted_busiest_first() {
    let mut app = queues(1, 1, "first");
    let (device, kernel) = (app.device("Other GPU"), app.kernel("second"));
    let queue = app.queue(device);
    for length in [3 * MS, 2 * MS] {
        app.now += 1_000 * MS;
        app.launch(queue, kernel, length);
        app.finish(queue);
    }
    let mut scene = Scene::of([app]);
    assert_has(scene.press("b").line("queue#2"), "second 3.00 ms");
    assert_has(scene.press("b").line("queue#2"), "second 2.00 ms");
    assert_has(scene.press("B B").line("queue#1"), "first 1.00 ms");
}

#[test]
fn jumps_lead_between_calls_commands_and_what_they_wait_for() {
    let mut scene = Scene::of([pipeline()]);
    assert_has(scene.press("l").title(), "blur on queue#2, 5.00 ms");
    assert_has(scene.press("Enter").title(), "clEnqueueNDRangeKernel");
    assert_has(scene.press("Enter").title(), "blur on queue#2, 5.00 ms");
    assert_has(scene.press("[").title(), "write on queue#1");
    assert_has(scene.press("]").title(), "blur on queue#2, 5.00 ms");
    assert_has(scene.press("r r").title(), "blur on queue#2, 7.00 ms");
    assert_has(scene.line("arguments"), "[1] = 5");
    assert_has(scene.press("R").title(), "6.00 ms");
    assert_has(scene.press("u").title(), "7.00 ms");
    assert_has(scene.press("Right").title(), "sharpen");
    assert_has(scene.press("]").title(), "clFinish");
}

#[test]
fn gaps_come_longest_first_and_lead_to_their_cause() {
    let mut scene = Scene::of([pipeline()]);
    assert_has(scene.press("g").title(), "Idle on queue#2, 15.");
    assert_has(scene.line("the host was outside OpenCL"), "12.0 ms");
    assert_has(scene.press("g").line("the host was building"), "10.0 ms");
    assert_has(scene.press("Enter").title(), "clBuildProgram");
}

#[test]
fn an_untimed_stretch_is_never_called_idle() {
    let mut scene = Scene::of([sampled()]);
    assert_has(scene.line("queue#1"), "≈");
    assert_has(scene.line("queue#1"), "░");
    assert_has(scene.press("g").title(), "No timed command");
    assert!(!scene.text().to_lowercase().contains("idle"));
    assert_has(scene.press("2").line("■ step"), "±");
}

#[test]
fn searching_finds_names_arguments_and_rows() {
    let mut scene = Scene::of([pipeline()]);
    assert_has(scene.type_text("/SHARP").press("Enter").line(" of 3 "), "of 3");
    assert_has(scene.title(), "sharpen");
    assert_has(scene.press("n n").text(), " 3 of 3 ");
    assert_has(scene.press("n").text(), " 1 of 3 ");
    assert_has(scene.press("N").text(), " 3 of 3 ");
    assert_has(scene.type_text("/buffer#2").press("Enter").title(), "clCreateBuffer");
    assert_has(scene.type_text("/quark").press("Enter").text(), "Nothing matches \"quark\"");

    let mut scene = Scene::of([queues(1, 300, "step")]);
    assert!(!scene.text().contains("queue#250"));
    assert_has(scene.type_text("/queue#250").press("Enter").line("queue#250"), "%");
}

#[test]
fn a_kernel_is_found_though_its_program_has_the_same_name() {
    let mut scene = Scene::of([queues(1, 1, "app")]);
    assert_has(scene.type_text("/app").press("Enter").title(), "■ app on queue#1");
}

#[test]
fn a_rank_that_is_searched_for_opens_with_its_threads_and_queues_in_view() {
    let mut scene = Scene::of(ranks(40));
    assert_has(scene.line("rank 0 "), " 100%");
    assert_has(scene.line("rank 1 "), " ≥49%");
    assert_has(scene.type_text("/Rank 30").press("Enter").line(" queue#46 "), "%");
    assert_has(scene.press("j").title(), "of rank 30");
    assert!(!scene.press("Space").text().contains("r0/"));
}

#[test]
fn a_sample_is_one_burst_and_has_no_critical_path() {
    let mut scene = Scene::of([sampled()]);
    assert_has(scene.press("b").text(), "Burst 1 of 1");
    assert_has(scene.press("l p").text(), "There is no critical path");
}

#[test]
fn the_critical_path_keeps_its_colours_and_the_rest_turns_grey() {
    let mut app = pipeline();
    let (device, aside) = (app.device("Other GPU"), app.kernel("aside"));
    let (idle, last) = (app.queue(device), app.queue(device));
    app.launch(idle, aside, 12 * MS);
    let finale = app.kernel("finale");
    app.launch(last, finale, 20 * MS);
    app.finish(last);
    app.collect(idle);
    let mut scene = Scene::of([app]);
    scene.resize(120, 40);
    let colours =
        |scene: &Scene| ["aside", "finale"].map(|name| scene.frame()[scene.find(name)].bg);
    let before = colours(&scene);
    scene.press("p");
    assert_ne!(colours(&scene)[0], before[0]);
    assert_eq!(colours(&scene)[1], before[1]);
}

#[test]
fn groups_fold_and_a_jump_unfolds_them() {
    let mut scene = Scene::of(ranks(6));
    assert!(!scene.line("rank 0").contains("queue") && !scene.text().contains(" queue#1 "));
    assert_has(scene.press("j j z").line(" queue#1 "), "solve");
    assert!(!scene.press("z").text().contains(" queue#1 "));
    assert_has(scene.type_text("/solve").press("Enter").line(" queue#1 "), "%");
}

#[test]
fn a_replay_fills_and_drains_a_queue() {
    let mut scene = Scene::of([pipeline()]);
    let held = |scene: &Scene| -> u32 {
        let text = scene.text();
        let line = text.lines().find(|line| line.starts_with(" queue#2 ")).unwrap();
        line.split_whitespace().filter_map(|word| word.parse::<u32>().ok()).sum()
    };
    let mut seen = Vec::new();
    for _ in 0..14 {
        scene.press(".");
        seen.push(held(&scene));
    }
    seen.dedup();
    assert_eq!(seen, [0, 1, 2, 1, 0]);
    let there = scene.title();
    assert_eq!(scene.press(", , . .").title(), there);

    let second = Duration::from_secs(1);
    scene.press("Esc Space");
    assert_has(scene.wait(second).line("thread 100   "), "in clBuildProgram for 5.99");
    assert_has(scene.press("Space").wait(second).title(), "Paused at 0.005 9");
    assert_has(scene.press("e Space").wait(Duration::from_millis(1)).title(), "Playing at 0.010");
    assert_has(scene.press("> >").wait(second * 3).title(), "Paused");
}

#[test]
fn tables_sort_filter_narrow_and_lead_to_the_timeline() {
    let mut scene = Scene::of([pipeline()]);
    assert_has(scene.press("2").title(), "blur, 3 runs");
    assert_has(scene.press("r").title(), "sharpen");
    assert_has(scene.type_text("/bl").text(), "1 kernel, 3 runs");
    assert_has(scene.press("Enter Enter").title(), "blur on queue#2, 7.00 ms");
    assert_has(scene.press("f 2 t").text(), "1 kernel, 1 run in the visible");
    assert_has(scene.press("4 l").title(), "clFinish on thread 100 app, 11.");
    assert_has(scene.type_text("/buffer#3").text(), "4 calls in the whole run");
    assert_has(Scene::of([troubled()]).press("5 Enter").line("stages"), "CL_OUT_OF_RESOURCES");
}

#[test]
fn the_mouse_clicks_drags_and_zooms_at_the_pointer() {
    let mut scene = Scene::of([pipeline()]);
    let (x, y) = scene.find("blur");
    assert_has(scene.point("click", x + 1, y).title(), "blur");
    let picked = scene.title();
    scene.press("Esc");
    (0..8).for_each(|_| _ = scene.point("wheel-up", x + 1, y));
    assert_eq!(scene.point("click", x + 1, y).title(), picked);

    let before = scene.window();
    assert!(scene.point("drag", x - 9, y).window().start > before.start);
    assert_eq!(scene.point("drag", x + 1, y).window(), before);
    assert_has(scene.point("click", 40, 3).point("drag", 60, 3).title(), "Marked range");
    assert_eq!(scene.point("click", 79, 1).window().end, scene.press("0").window().end);
    let (x, y) = scene.find("Transfers");
    assert_has(scene.point("click", x, y).text(), "2 kinds");
}

#[test]
fn filters_hide_rows_and_commands() {
    let filter =
        Filter { queues: vec!["2".into()], kernels: vec!["blur".into()], ..Filter::default() };
    let mut scene = Scene::with([pipeline()], Options { filter, ..Options::default() });
    assert!(!scene.text().contains(" queue#1 ") && !scene.line("queue#2").contains("sh"));
    assert_has(scene.press("g").text(), "gaps are not known");
    assert_has(scene.press("k k j Home").title(), "clBuildProgram");
    assert!(!scene.text().contains("the only one"));

    let filter = Filter { processes: vec!["other".into()], ..Filter::default() };
    let text = Scene::with([pipeline()], Options { filter, ..Options::default() }).text();
    assert!(text.contains("matches the filters") && !text.contains("No process"), "{text}");
}

#[test]
fn a_later_reading_keeps_the_selection_and_shows_new_processes() {
    let mut scene = Scene::of([pipeline()]);
    let title = scene.resize(100, 40).press("l r").title();
    let (trace, _file) = synthetic::load([pipeline(), queues(101, 1, "late")]);
    assert_eq!(scene.reload(trace).title(), title);
    assert_has(scene.text(), "app (pid 101)");
}
