//! The harness of the end-to-end tests: real programs, on real drivers, under the real binary.
//!
//! ```no_run
//! use clscope_tests::{Driver, Lab, case};
//!
//! let lab = Lab::on(Driver::Intel);
//! let trace = lab.record(&[], lab.command(case("plain"))).succeeded();
//! assert_eq!(trace.kernel("bump")["count"], 100);
//! ```
//!
//! `scripts/test` installs the drivers and tools that this needs.

mod apps;
mod cases;
mod compile;
mod drivers;
mod lab;
mod paths;
mod process;
mod terminal;
mod trace;

pub use apps::App;
pub use cases::{Case, Outcome};
pub use compile::{Build, case, program};
pub use drivers::{Driver, Loader};
pub use lab::{Lab, wrap};
pub use paths::{cargo_build, clscope, python, repository, tools, use_clscope};
pub use process::{Output, Run, Running, USUAL_PATIENCE, eventually, set_patience};
pub use terminal::Terminal;
pub use trace::{Recording, Trace, number};

/// Makes a module of tests that call the function of the same name once on each CPU driver.
#[macro_export]
macro_rules! on_cpu_drivers {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn pocl3() {
                super::$test($crate::Driver::Pocl3)
            }
            #[test]
            fn pocl7() {
                super::$test($crate::Driver::Pocl7)
            }
            #[test]
            fn intel() {
                super::$test($crate::Driver::Intel)
            }
        }
    )+};
}
