//! One glow renderer for the viewport and the sheets, and the sheets' layout.

mod camera;
mod canvas;
pub(crate) mod colours;
mod gpu;
mod headless;
mod pictures;
mod scene;
pub mod sheet;
mod viewer;

pub use camera::Camera;
pub use canvas::Canvas;
pub use scene::{Heat, Mark, Scene, Shading, Style};
pub(crate) use viewer::Viewer;
