//! Results go to stdout; progress bars and warnings to stderr.

use std::io::{ErrorKind, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::check::Report;
use crate::warning::Warning;
use crate::{Error, Progress, Result};

const BAR_STEPS: u64 = 1000;
const REDRAW_EVERY: Duration = Duration::from_millis(100);

/// Prints a line of the result. A reader that has stopped, as `head` does, is no error.
pub(super) fn print(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout().lock(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::file("stdout", error)),
        _ => Ok(()),
    }
}

pub(super) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value).map_err(|error| Error::file("stdout", error))?)
}

/// Prints a line to stderr. If that is closed or full there is nowhere to say so, and the work's
/// result and exit code still stand.
pub(super) fn print_aside(text: impl std::fmt::Display) {
    _ = writeln!(std::io::stderr().lock(), "{text}");
}

pub(super) fn warn(warnings: impl IntoIterator<Item = impl std::fmt::Display>) {
    for warning in warnings {
        print_aside(format_args!("warning: {warning}"));
    }
}

/// Prints a check's own warnings, and adds to its report the `earlier` ones, which were printed when
/// the files were loaded. So the JSON has every warning that stderr has.
pub(super) fn add_warnings(report: &mut Report, earlier: &[Warning]) {
    warn(report.warning_details.iter().filter(|warning| !earlier.contains(warning)));
    report.prepend_warnings(earlier);
}

/// Runs some work, with a progress bar if stderr is a terminal.
pub(super) fn with_progress<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = Progress::default();
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        let watched = &progress;
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {msg}");
            let bar = ProgressBar::new(BAR_STEPS)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            while ended.recv_timeout(REDRAW_EVERY) == Err(RecvTimeoutError::Timeout) {
                bar.set_message(watched.stage());
                bar.set_position((watched.fraction() * BAR_STEPS as f32) as u64);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work(&progress)
    })
}
