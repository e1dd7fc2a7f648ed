//! `clscope doctor`.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clscope_devices::{Inventory, Position, doctor};

use crate::output::print;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Also run this command, and say how it reaches OpenCL
    #[arg(value_name = "CMD", trailing_var_arg = true)]
    command: Vec<OsString>,
    /// Be the program that is recorded on one device
    #[arg(long, hide = true)]
    test_kernel: Option<Position>,
}

const EXAMPLES: &str = "Examples:
  clscope doctor
  clscope doctor -- ./app --size 64";

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let Some(position) = args.test_kernel {
        return doctor::run_test_kernel(position).map(|()| ExitCode::SUCCESS);
    }
    let record = |command, output: &Path| Ok(super::record::record(command, output, true)?.0);
    let inventory = Inventory::of_machine();
    print(&doctor::describe_setup(&inventory).to_string())?;
    if !inventory.loader_is_blocked {
        for device in &inventory.devices {
            print(&format!("\n{}", doctor::test_device(device, &record)))?;
        }
    }
    if !args.command.is_empty() {
        print(&format!("\n{}", doctor::test_command(&args.command, &record)?))?;
    }
    Ok(ExitCode::SUCCESS)
}
