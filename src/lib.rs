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

// Only the window and the sheets call some of this, though none of it needs them.
#[cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]
mod findings;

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
