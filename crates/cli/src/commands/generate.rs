//! `clscope generate`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::CommandFactory;

use crate::Cli;

const HEADER: &str = include_str!("../../../../include/clscope.h");

#[derive(clap::Args)]
#[command(after_help = "Examples:
  clscope generate header > clscope.h
  clscope generate completions bash > clscope.bash
  clscope generate man man1")]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
#[command(disable_help_subcommand = true)]
enum What {
    /// Print clscope.h, with which C and C++ programs annotate their traces
    #[command(after_help = "Examples:\n  clscope generate header > clscope.h")]
    Header,
    /// Print the completions for a shell
    #[command(after_help = "Examples:\n  clscope generate completions zsh > _clscope")]
    Completions { shell: clap_complete::Shell },
    /// Write a man page for each command
    #[command(after_help = "Examples:\n  clscope generate man man1")]
    Man {
        /// Where the pages go. It is created if need be
        folder: PathBuf,
    },
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut text = Vec::new();
    match args.what {
        What::Header => text.extend(HEADER.bytes()),
        // It panics on a failed write, so it does not get stdout itself.
        What::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "clscope", &mut text);
        }
        What::Man { folder } => {
            let mut command = Cli::command().disable_help_subcommand(true);
            command.build();
            fs::create_dir_all(&folder)
                .and_then(|()| write_pages(&command, &folder))
                .with_context(|| format!("cannot write man pages in {folder:?}"))?;
        }
    }
    io::stdout().write_all(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn write_pages(command: &clap::Command, folder: &Path) -> io::Result<()> {
    let man = clap_mangen::Man::new(command.clone())
        .source(concat!("clscope ", env!("CARGO_PKG_VERSION")));
    let mut page = Vec::new();
    man.render(&mut page)?;
    // clap_mangen knows the notes and examples only as extra text, which it would fill like prose.
    let page = String::from_utf8_lossy(&page)
        .replace(".SH EXTRA\nExamples:\n", "Examples:\n")
        .replace(".SH EXTRA\n", ".SH NOTES\n")
        .replace("\nExamples:\n", "\n.SH EXAMPLES\n.nf\n");
    fs::write(folder.join(man.get_filename()), page)?;
    command.get_subcommands().try_for_each(|command| write_pages(command, folder))
}
