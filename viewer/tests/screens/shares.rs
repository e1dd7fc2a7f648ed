//! A busy share is marked where it is not the whole truth.

use clscope_analysis::synthetic::{Outcome, Script, Work};
use clscope_format::NoteKind;
use clscope_format::settings::Settings;

use crate::scenes::{MS, Scene, Screen};

/// What stands beside the queue's name.
fn figure(scene: &Scene) -> String {
    scene.line("queue#1").split_whitespace().nth(1).unwrap().into()
}

/// Two launches of 1 ms in 4 ms, apart from a pause.
fn half_busy(settings: Settings, paused_ns: u64) -> Scene {
    let mut app = Script::new(1);
    app.settings(&settings);
    let (device, kernel) = (app.device("Some GPU"), app.kernel("step"));
    let queue = app.queue(device);
    app.launch(queue, kernel, MS);
    app.finish(queue);
    app.now += 2 * MS - 20_000;
    if paused_ns > 0 {
        app.note(NoteKind::PAUSED, "");
        app.now += paused_ns;
        app.note(NoteKind::RESUMED, "");
    }
    app.launch(queue, kernel, MS);
    app.finish(queue);
    Scene::of([app])
}

#[test]
fn it_is_of_the_recorded_time() {
    let mut scene = half_busy(Settings::default(), 96 * MS);
    assert_eq!(figure(&scene), "50%");
    let marked = scene.press("m").line("busy");
    assert!(marked.contains("queue#1 50.") && marked.contains("of the recorded time"), "{marked}");
}

#[test]
fn it_is_a_lower_bound_where_other_kernels_were_left_out() {
    let settings = Settings { kernels: Some("step".into()), ..Settings::default() };
    assert_eq!(figure(&half_busy(settings, 0)), "≥50%");
}

#[test]
fn a_wild_estimate_gives_way_to_the_lower_bound() {
    let mut app = Script::new(1);
    app.settings(&Settings { sample: Some(10), ..Settings::default() });
    let (device, kernel) = (app.device("Some GPU"), app.kernel("step"));
    let queue = app.queue(device);
    for launch in 0..30 {
        let outcome = if launch % 10 == 0 { Outcome::Sampled } else { Outcome::NotSampled };
        let ns = if launch == 10 { MS } else { 1_000 };
        app.enqueue(queue, Work { outcome, ..Work::launch(kernel, ns) });
        app.finish(queue);
        app.now += 100_000;
    }
    let mut scene = Scene::of([app]);
    assert!(figure(&scene).starts_with('≥'), "{}", scene.text());
    assert!(scene.press("m").line("busy").contains("≈100.0% ± "), "{}", scene.text());
}
