//! macOS: a CGL context, which needs no window and, unlike AppKit's, no main thread.

use std::ptr::null_mut;

use cgl::{CGLContextObj, CGLError, CGLPixelFormatAttribute};
use glutin::api::cgl::display::Display;
use raw_window_handle::{AppKitDisplayHandle, RawDisplayHandle};

use super::{Opened, load};

pub(super) const REMEDY: &str = "Run it in a login session; macOS gives none to a daemon.";

/// Asks for the newest core profile that the system has, which is 4.1 on every supported Mac.
const CORE_PROFILE: CGLPixelFormatAttribute = 0x3200;

pub(super) struct Context(CGLContextObj);

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the context is ours, and nothing uses it after this.
        unsafe {
            cgl::CGLSetCurrentContext(null_mut());
            cgl::CGLDestroyContext(self.0);
        }
    }
}

pub(super) fn open() -> Opened<Context> {
    let checked = |error: CGLError| {
        if error == cgl::kCGLNoError { Ok(()) } else { Err(format!("CGL error {error}")) }
    };
    let attributes =
        [cgl::kCGLPFAOpenGLProfile, CORE_PROFILE, cgl::kCGLPFAAllowOfflineRenderers, 0];
    let mut format = null_mut();
    let mut count = 0;
    let mut raw = null_mut();
    // SAFETY: the attributes end in 0, and each pointer is to a live local.
    unsafe {
        checked(cgl::CGLChoosePixelFormat(attributes.as_ptr(), &mut format, &mut count))?;
        if format.is_null() {
            return Err("CGL offers no pixel format".into());
        }
        let created = checked(cgl::CGLCreateContext(format, null_mut(), &mut raw));
        cgl::CGLDestroyPixelFormat(format);
        created?;
        let context = Context(raw);
        checked(cgl::CGLSetCurrentContext(raw))?;
        let display = Display::new(RawDisplayHandle::AppKit(AppKitDisplayHandle::new()))?;
        Ok((context, load(&display)))
    }
}
