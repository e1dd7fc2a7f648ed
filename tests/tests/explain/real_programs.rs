//! `check` finds no error in programs that are right.

use clscope_tests::{App, Driver, Lab, tools};

use crate::check;

fn assert_no_error(app: App, driver: Driver) {
    let mut lab = Lab::on(driver);
    if driver == Driver::Intel {
        // Intel's runtime cannot start on the system's libstdc++, which some programs load first.
        lab = lab.env("LD_PRELOAD", tools().join("intel/lib/libstdc++.so.6"));
    }
    let mut command = app.command(&lab);
    if (app, driver) == (App::Hashcat, Driver::Intel) {
        // Intel's compiler is extremely slow on the kernels that hashcat uses without this.
        command.arg("--optimized-kernel-enable");
    }
    let trace = lab.record(&["--stacks", "--guard-svm"], command).succeeded();
    assert!(trace.launches().0 > 0);
    let result = check(&trace, &[]);
    assert!(
        result["findings"].as_array().unwrap().iter().all(|it| it["severity"] != "error"),
        "{result:#}"
    );
    let skipped = result["skipped"].as_array().unwrap();
    assert!(
        !skipped.iter().any(|it| it["rules"].as_array().unwrap().contains(&"queue-race".into())),
        "{result:#}"
    );
}

macro_rules! programs {
    ($($name:ident: $app:ident,)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn pocl3() {
                assert_no_error(App::$app, Driver::Pocl3);
            }

            #[test]
            fn intel() {
                assert_no_error(App::$app, Driver::Intel);
            }
        }
    )*};
}

programs! {
    ffmpeg: Ffmpeg,
    clblast: ClBlast,
    opencv: OpenCv,
    pyopencl: PyOpenCl,
    tinygrad: Tinygrad,
    hashcat: Hashcat,
}
