//! The command line: each command calls the library and shows the answer.

mod check;
mod cloth;
mod console;
mod files;
mod fit;
mod grow;
mod inspect;
#[cfg(feature = "gui")]
mod report;
mod rule;
#[cfg(feature = "gui")]
mod sheet;
mod subject;
mod table;
mod wardrobe;
#[cfg(feature = "gui")]
mod window;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::{Error, Result};

/// `--threads` gives at most one thread for each core, or this many where there are fewer cores. More
/// only cost memory, and thousands exhaust the system.
const MAX_SPARE_THREADS: usize = 16;

const EXAMPLES: &str = "\
Examples:
  muslin                                          open the demo
  muslin body.glb vest.glb walk.glb               open your own files
  muslin check body.glb vest.glb --clip-file walk.glb
  muslin check ranger.muslin                      check a review saved in the window
  muslin fit body.glb vest.glb --clip-file walk.glb --out fitted

Exit codes: 0 passed, 1 faults remain, 2 bad input or usage.";

/// Finds skin coming through clothes, plate and hair in every frame of every clip, and fixes it.
#[derive(Parser)]
#[command(name = "muslin", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[cfg(feature = "gui")]
    #[command(flatten)]
    window: window::Args,
    /// Use at most this many threads [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Say what a file holds and what looks wrong with it
    Inspect(inspect::Args),
    /// Find skin coming through the pieces, in every frame of every clip
    Check(check::Args),
    /// Render a review sheet, with no display needed
    #[cfg(feature = "gui")]
    Sheet(sheet::Args),
    /// Write one HTML file of the verdicts, pictures, sign-offs and notes, for someone with no Muslin
    #[cfg(feature = "gui")]
    Report(report::Args),
    /// Fit pieces so that no skin shows in any clip, and mask the skin under them
    Fit(fit::Args),
    /// Grow pieces on a body from recipes
    Grow(grow::Args),
    #[command(flatten)]
    Wardrobe(wardrobe::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// How a command ended, when its input was sound.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Passed,
    FaultsRemain,
}

impl Outcome {
    fn of(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::FaultsRemain }
    }
}

/// Runs the command named by the process's arguments.
pub fn run() -> ExitCode {
    match dispatch(Cli::parse()) {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::FaultsRemain) => ExitCode::from(1),
        Err(error) => {
            console::print_aside(format_args!("error: {error}"));
            ExitCode::from(2)
        }
    }
}

fn dispatch(cli: Cli) -> Result<Outcome> {
    if let Some(threads) = cli.threads {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.get().min(cores.max(MAX_SPARE_THREADS)));
        pool.build_global().map_err(|error| Error::System(error.to_string()))?;
    }
    match cli.command {
        Some(Command::Inspect(args)) => inspect::run(args),
        Some(Command::Check(args)) => check::run(args),
        #[cfg(feature = "gui")]
        Some(Command::Sheet(args)) => sheet::run(args),
        #[cfg(feature = "gui")]
        Some(Command::Report(args)) => report::run(&args),
        Some(Command::Fit(args)) => fit::run(args),
        Some(Command::Grow(args)) => grow::run(args),
        Some(Command::Wardrobe(command)) => wardrobe::run(command),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "muslin", &mut script);
            console::print(String::from_utf8_lossy(&script).trim_end()).map(|()| Outcome::Passed)
        }
        #[cfg(feature = "gui")]
        None => window::run(cli.window),
        #[cfg(not(feature = "gui"))]
        None => Err(Error::input("this build has no window; `muslin --help` lists its commands")),
    }
}
