//! Muslin's benchmarks: `cargo bench`, or `cargo bench -- NAME...` for some of them.
//!
//! Each prints what it measured beside its target, and checks its own answers. A missed target is
//! shown but is no failure, since times depend on the machine and on what else it is doing.

#[cfg(feature = "gui")]
mod brought;
#[cfg(feature = "gui")]
mod brush;
mod demo;
#[cfg(feature = "gui")]
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../suite/app/driver.rs"]
mod driver;
mod fitting;
mod garments;
mod growth;
mod memory;
mod peer;
mod ranger;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../suite/shapes.rs"]
mod shapes;
mod sliders;
#[path = "../suite/spoiling.rs"]
mod spoiling;

use std::path::{Path, PathBuf};
use std::time::Instant;

const BENCHMARKS: &[(&str, fn())] = &[
    ("ranger", ranger::run),
    ("fitting", fitting::run),
    ("garments", garments::run),
    ("sliders", sliders::run),
    #[cfg(feature = "gui")]
    ("brought", brought::run),
    #[cfg(feature = "gui")]
    ("brush", brush::run),
    #[cfg(feature = "gui")]
    ("sheet", ranger::sheet),
    ("demo", demo::run),
    ("growth", growth::run),
    ("memory", growth::memory),
    ("build_memory", memory::run),
];

/// Rivals take turns this many times, and each one's best time counts.
const TURNS: usize = 7;

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for name in &wanted {
        assert!(BENCHMARKS.iter().any(|known| known.0 == name), "no benchmark is named {name}");
    }
    for &(name, run) in BENCHMARKS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n{name}");
            run();
        }
    }
}

/// The corpus's folder, or none after saying that what needs it is skipped.
fn corpus() -> Option<PathBuf> {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus");
    let folder = std::env::var_os("MUSLIN_CORPUS").map_or_else(beside, PathBuf::from);
    if !folder.exists() {
        println!("  SKIPPED on the corpus: set MUSLIN_CORPUS");
    }
    folder.exists().then_some(folder)
}

fn quaternius() -> Option<PathBuf> {
    Some(corpus()?.join("quaternius"))
}

/// Each rival's best time in milliseconds.
fn race<const N: usize>(rivals: [&mut dyn FnMut(); N]) -> [f64; N] {
    race_for(TURNS, rivals)
}

fn race_for<const N: usize>(turns: usize, mut rivals: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..turns {
        for (rival, best) in rivals.iter_mut().zip(&mut best) {
            let start = Instant::now();
            rival();
            *best = best.min(start.elapsed().as_secs_f64() * 1000.0);
        }
    }
    best
}

/// The most resident memory that a running process has had. Only Linux reports it here.
fn peak_kilobytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    peak.trim().strip_suffix(" kB")?.parse().ok()
}

enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

fn show(what: &str, value: f64, unit: &str, target: Target) {
    let verdict = |is_met: bool| if is_met { "met" } else { "MISSED" };
    let note = match target {
        Target::AtLeast(least) => format!("at least {least}: {}", verdict(value >= least)),
        Target::AtMost(most) => format!("at most {most}: {}", verdict(value <= most)),
        Target::None => String::new(),
    };
    println!("  {what:<52} {value:>8.2} {unit:<5} {note}");
}
