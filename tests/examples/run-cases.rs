//! Runs the stress cases and real programs on a machine's own drivers, with or without cargo.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use clscope_tests::{
    App, Case, Driver, Lab, Loader, Outcome, USUAL_PATIENCE, set_patience, use_clscope,
};

/// Runs the stress cases under clscope, on this machine's first OpenCL platform
#[derive(Parser)]
#[command(after_help = "\
Examples:
  run-cases                               build clscope and every case, and run them
  run-cases --driver intel plain svm      two cases on one of the test drivers
  run-cases --build-into out              only compile the cases, for another machine
  run-cases --clscope out/clscope --binaries out --app opencv
                                          there, from the root of a copy of the checkout")]
struct Options {
    /// The cases to run [default: all]
    names: Vec<String>,
    /// A prebuilt clscope
    #[arg(long, value_name = "FILE")]
    clscope: Option<PathBuf>,
    /// Prebuilt cases, from --build-into
    #[arg(long, value_name = "DIR")]
    binaries: Option<PathBuf>,
    /// Compile the cases into this folder, and run nothing
    #[arg(long, value_name = "DIR")]
    build_into: Option<PathBuf>,
    /// One of the drivers that scripts/test installs
    #[arg(long)]
    driver: Option<Driver>,
    /// One of the loaders that scripts/test installs
    #[arg(long)]
    loader: Option<Loader>,
    /// A flag for `clscope record`, such as --flag=--stacks
    #[arg(long = "flag", value_name = "FLAG")]
    flags: Vec<String>,
    /// How long a case may run before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    timeout: u64,
    /// Also compare a real program's output, traced and untraced
    #[arg(long = "app", value_name = "APP")]
    apps: Vec<App>,
}

#[derive(PartialEq)]
enum Verdict {
    Passed,
    Skipped(&'static str),
    Failed,
}

impl Options {
    fn flags(&self) -> Vec<&str> {
        self.flags.iter().map(String::as_str).collect()
    }

    fn lab(&self, on: impl FnOnce(Driver) -> Lab) -> Lab {
        self.loader.into_iter().fold(self.driver.map_or_else(Lab::system, on), Lab::loader)
    }

    fn binary(&self, case: &Case) -> PathBuf {
        match &self.binaries {
            Some(folder) => fs::canonicalize(folder.join(&case.name)).expect("a prebuilt case"),
            None => case.build(),
        }
    }

    fn run_case(&self, case: &Case) -> Verdict {
        if self.driver.is_some_and(|driver| case.is_skipped_on(driver)) {
            return Verdict::Skipped("as its header says");
        }
        let lab = self.lab(|driver| case.lab(driver));
        let binary = self.binary(case);
        set_patience(Duration::from_secs(self.timeout));
        if let Some(trouble) = case.trouble_untraced(&lab, &binary) {
            return Verdict::Skipped(trouble);
        }
        match case.check(&lab, &binary, &self.flags()) {
            Outcome::Passed => Verdict::Passed,
            Outcome::Unsupported => Verdict::Skipped("the driver lacks a feature"),
        }
    }

    fn run_app(&self, app: App) -> Verdict {
        set_patience(USUAL_PATIENCE);
        app.check(&self.lab(Lab::on), &self.flags());
        Verdict::Passed
    }
}

fn judge(name: &str, run: impl FnOnce() -> Verdict) -> Verdict {
    let verdict = catch_unwind(AssertUnwindSafe(run)).unwrap_or(Verdict::Failed);
    match verdict {
        Verdict::Passed => println!("{name:24} passed"),
        Verdict::Skipped(why) => println!("{name:24} skipped: {why}"),
        Verdict::Failed => println!("{name:24} FAILED"),
    }
    verdict
}

fn main() -> std::io::Result<ExitCode> {
    let options = Options::parse();
    std::panic::set_hook(Box::new(|failure| eprintln!("{failure}")));
    let cases = match &options.names[..] {
        [] => Case::all(),
        names => names.iter().map(|name| Case::named(name)).collect(),
    };
    if let Some(folder) = &options.build_into {
        fs::create_dir_all(folder)?;
        for case in cases {
            fs::copy(case.build(), folder.join(&case.name))?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(binary) = &options.clscope {
        use_clscope(binary)?;
    }
    let lab = options.lab(Lab::on);
    let plain = lab.record(&[], lab.command(options.binary(&Case::named("plain"))));
    println!("Device: {}", plain.succeeded().device_used());

    let cases = cases.iter().map(|case| judge(&case.name, || options.run_case(case)));
    let apps = options.apps.iter().map(|&app| judge(&format!("{app:?}"), || options.run_app(app)));
    let verdicts: Vec<_> = cases.chain(apps).collect();
    let count = |wanted| verdicts.iter().filter(|verdict| **verdict == wanted).count();
    let (passed, failed) = (count(Verdict::Passed), count(Verdict::Failed));
    println!("{passed} passed, {failed} failed, {} skipped", verdicts.len() - passed - failed);
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
