//! `clscope demo`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result};
use clscope_devices::{Inventory, Position, demo, doctor};

use crate::output::{print, warn};

const SAMPLE: &[u8] = include_bytes!("../../../../traces/demo-nvidia.clscope");

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The trace to write
    #[arg(short, long, value_name = "FILE", default_value = "demo.clscope")]
    output: PathBuf,
    /// Do not open the viewer
    #[arg(long)]
    no_view: bool,
    /// cpu, gpu, a number such as 0:1 from `clscope devices`, or part of a name [default: a GPU]
    #[arg(long, value_name = "TEXT")]
    device: Option<String>,
    /// Be the recorded program
    #[arg(long, hide = true)]
    workload: Option<Position>,
}

const EXAMPLES: &str = "Examples:
  clscope demo
  clscope demo --device cpu --no-view -o cpu.clscope";

pub fn run(args: Args) -> Result<ExitCode> {
    if let Some(position) = args.workload {
        print(&(demo::run(position)? + "\n"))?;
        return Ok(ExitCode::SUCCESS);
    }
    let views = !args.no_view && io::stdout().is_terminal() && io::stdin().is_terminal();
    let inventory = Inventory::of_machine();
    let trace = match demo::choose(&inventory, args.device.as_deref())? {
        Some(device) => {
            warn(format_args!("recording the demo on {}", device.title()));
            let command = [
                env::current_exe()?.into(),
                "demo".into(),
                "--workload".into(),
                (&device.id).into(),
            ];
            match super::record::record(command.into(), &args.output, false)? {
                (0, trace) => trace,
                (status, _) => return Ok(status.into()),
            }
        }
        None => {
            write_sample(&args.output)
                .with_context(|| format!("cannot write {:?}", args.output))?;
            let (setup, path) = (doctor::describe_setup(&inventory), args.output.display());
            writeln!(
                io::stderr(),
                "{setup}\nMeanwhile, {path} holds a recording of the demo on an NVIDIA GPU."
            )?;
            if views {
                // The viewer would cover the advice.
                write!(io::stderr(), "Press Enter to open it. ")?;
                io::stdin().read_line(&mut String::new())?;
            }
            args.output
        }
    };
    if views { super::view::open(&trace) } else { Ok(ExitCode::SUCCESS) }
}

fn write_sample(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    clscope_record::retire(path, None)?;
    fs::write(path, SAMPLE)
}
