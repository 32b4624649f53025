//! One glow renderer for the viewport and the sheets, and the sheets' layout.

mod camera;
mod canvas;
pub(crate) mod colours;
pub(crate) mod findings;
mod gpu;
mod headless;
mod pictures;
pub(crate) mod scene;
pub mod sheet;
mod viewer;

pub use camera::Camera;
pub use canvas::Canvas;
pub use scene::{Heat, Mark, Scene, Shading, Style, Wrinkling};
pub(crate) use viewer::Viewer;
