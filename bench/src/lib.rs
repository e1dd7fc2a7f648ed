//! Benchmarks. Every figure is compared with others from the same run, taken in turn with it.

mod footprint;
mod measure;
mod options;
mod overhead;
mod reading;
mod rounds;
mod yardstick;

use anyhow::Result;
use clap::ValueEnum;
use clscope_tests::{App, Lab, use_clscope};

pub use options::Options;
use options::Row;
use yardstick::{Mode, Yardstick};

/// What the rows share.
struct Bench {
    options: Options,
    lab: Lab,
    yardstick: Yardstick,
}

/// Runs the rows that the options name and prints their tables.
pub fn run(options: Options) -> Result<()> {
    if let Some(binary) = &options.clscope {
        use_clscope(binary)?;
    }
    let lab = options.driver.map_or_else(Lab::system, Lab::on);
    let yardstick = Yardstick::new(options.yardstick.as_deref())?;
    let bench = Bench { options, lab, yardstick };

    println!("Device: {}", bench.yardstick.device(&bench.lab));
    println!("Cores:  {}", std::thread::available_parallelism()?);
    println!("Figures are medians of {} rounds, with quartiles.", bench.options.rounds);
    let rows = match &bench.options.rows[..] {
        [] => Row::value_variants(),
        chosen => chosen,
    };
    rows.iter().try_for_each(|row| bench.row(*row))
}

impl Bench {
    fn row(&self, row: Row) -> Result<()> {
        match row {
            Row::Calls => self.calls(),
            Row::Launch => self.against_the_floor(Mode::Launch, 1),
            Row::Sync => self.against_the_floor(Mode::Sync, 1),
            Row::Deep => self.against_the_floor(Mode::Deep, 1),
            Row::Threads => self.against_the_floor(Mode::Launch, self.options.threads),
            Row::Sample => self.sample(),
            Row::Stacks => self.stacks(),
            Row::Ffmpeg => self.whole_process(App::Ffmpeg, 100),
            Row::Hashcat => self.whole_process(App::Hashcat, 50),
            Row::Opencv => self.whole_process(App::OpenCv, 500),
            Row::Size => self.size(),
            Row::Memory => self.memory(),
            Row::Read => self.read(),
            Row::Export => self.export(),
            Row::Perfetto => self.perfetto(),
            Row::Ranks => self.ranks(),
        }
    }

    /// A row's usual count, unless the options replace it.
    fn count(&self, usual: u64) -> u64 {
        self.options.count.unwrap_or(usual)
    }
}
