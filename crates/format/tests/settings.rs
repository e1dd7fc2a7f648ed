//! The recording variables and the fields of an output's name.

use std::path::Path;
use std::time::Duration;

use clscope_format::host::Rank;
use clscope_format::names::expand;
use clscope_format::settings::{Settings, parse_duration, parse_ring};

#[test]
fn settings_survive_a_trace() {
    let settings = Settings {
        sample: Some(100),
        no_calls: true,
        kernels: Some("a=b*,c".into()),
        delay: Some(Duration::from_millis(1500)),
        ring: Some(1 << 20),
        private: true,
        ..Settings::default()
    };
    assert_eq!(Settings::from_fact(&settings.to_fact()), settings);
}

#[test]
fn times_and_sizes_take_units_and_refuse_nonsense() {
    assert_eq!(parse_duration("1.5"), Ok(Duration::from_millis(1500)));
    assert_eq!(parse_duration("2m"), Ok(Duration::from_secs(120)));
    assert_eq!(parse_duration("250ms"), Ok(Duration::from_millis(250)));
    assert_eq!(parse_ring("64MiB"), Ok(64 << 20));
    for bad in ["", "-1s", "soon", "1e400", "5x", "nan"] {
        assert!(parse_duration(bad).is_err() && parse_ring(bad).is_err(), "{bad}");
    }
    assert!(parse_ring("4K").is_err());
}

#[test]
fn fields_of_a_name_are_filled_in_and_stay_one_component() {
    let rank = Some(Rank { rank: 3, of: None });
    let path = expand("%e/%r-%p-%%p-%z%".as_ref(), 42, "/bin/my\napp".as_ref(), rank);
    assert_eq!(path, Path::new("my_app/3-42-%p-%z%"));
}
