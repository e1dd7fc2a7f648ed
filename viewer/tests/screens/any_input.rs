//! No keys, clicks and sizes break the viewer.

use std::time::Duration;

use clscope_analysis::synthetic::{self, Script};
use clscope_viewer::Viewer;

use crate::scenes::{Scene, pipeline, ranks, sampled, troubled};

/// Beside the key table: these lead back to the timeline and deeper into it, and one is only text.
const MORE_KEYS: &str = "w w 1 1 1 1 1 Esc Esc Esc 畳";

fn scripts(which: usize) -> Vec<Script> {
    match which % 5 {
        0 => vec![pipeline()],
        1 => vec![troubled()],
        2 => vec![sampled()],
        3 => ranks(6).collect(),
        _ => vec![Script::new(1)],
    }
}

#[test]
fn a_seeded_walk_through_every_key_and_size() {
    let keys: Vec<_> = Viewer::keys().chain(MORE_KEYS.split(' ')).collect();
    let mut seed = 1_usize;
    let mut random = |limit: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) % limit
    };
    for which in 0..5 {
        let (mut scene, mut files) = (Scene::of(scripts(which)), Vec::new());
        for step in 1..=1_500 {
            match random(20) {
                0 => scene.resize(
                    [0, 1, 2, 9, 30, 80, 80, 140][random(8)],
                    [0, 1, 2, 5, 12, 24, 24, 40][random(8)],
                ),
                1 | 2 => scene.point(
                    ["click", "drag", "wheel-up", "wheel-down"][random(4)],
                    random(90) as u16,
                    random(16) as u16,
                ),
                3 => scene.wait(Duration::from_millis(300)),
                _ => scene.press(keys[random(keys.len())]),
            };
            // Even another trace altogether, as when a followed file is recorded anew.
            if step > 900 && step % 50 == 0 {
                let (trace, file) = synthetic::load(scripts(random(5)));
                scene.reload(trace);
                files.push(file);
            }
            assert!(scene.window().duration() > 0);
            assert!(
                scene.frame().content.iter().all(|cell| !cell.symbol().contains(char::is_control))
            );
        }
    }
}
