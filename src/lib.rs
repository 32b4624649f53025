#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]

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

pub mod fit;

pub mod kit;

pub mod wardrobe;

pub mod demo;

#[cfg(feature = "gui")]
pub mod render;

#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod app;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use error::{Error, Result};
pub use glam;
pub use progress::Progress;
