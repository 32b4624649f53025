//! An OpenGL 3.3 context that needs no display.

#[cfg_attr(target_os = "macos", path = "cgl.rs")]
#[cfg_attr(windows, path = "wgl.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "egl.rs")]
mod platform;

use std::sync::Arc;

use glutin::display::GlDisplay;

use crate::{Error, Result};

/// A context that is current on the thread that made it.
pub(super) struct Headless {
    pub gl: Arc<glow::Context>,
    _context: platform::Context,
}

impl Headless {
    pub fn new() -> Result<Self> {
        let (context, gl) = platform::open().map_err(|cause| {
            Error::System(format!("OpenGL 3.3 is not available ({cause}). {}", platform::REMEDY))
        })?;
        Ok(Self { gl: Arc::new(gl), _context: context })
    }
}

/// A platform's context and the GL functions loaded from it, or why there are none.
type Opened<T> = std::result::Result<(T, glow::Context), Box<dyn std::error::Error>>;

/// # Safety
/// A context of this display must be current.
unsafe fn load(display: &impl GlDisplay) -> glow::Context {
    unsafe { glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)) }
}
