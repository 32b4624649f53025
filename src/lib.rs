#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]
// Some private code has only the window or the commands for a caller. The default build still
// finds whatever has no caller at all.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

// Unit tests share `tests/suite/shapes.rs`, which names the crate as its users do.
#[cfg(test)]
extern crate self as muslin;

// Each module uses only those declared before it.
mod error;

mod warning;

mod fingerprint;

mod progress;

mod geometry;

pub mod rig;

pub mod outfit;

pub mod pose;

pub mod formats;

pub mod check;

mod findings;

pub mod fit;

pub mod kit;

mod assemble;

pub mod wardrobe;

pub mod demo;

mod review;

#[cfg(feature = "gui")]
pub mod render;

#[cfg(feature = "gui")]
mod report;

#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod app;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use error::{Error, Result};
pub use glam;
pub use progress::Progress;
