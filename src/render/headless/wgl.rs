//! Windows: WGL makes a context only for a window, so it gets one that is never shown.

use std::num::{NonZeroIsize, NonZeroU32};
use std::ptr::{null, null_mut};

use glutin::api::wgl::{context::PossiblyCurrentContext, display::Display, surface::Surface};
use glutin::config::ConfigTemplateBuilder;
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
use glutin::prelude::*;
use glutin::surface::{SurfaceAttributesBuilder, WindowSurface};
use raw_window_handle::{
    RawDisplayHandle, RawWindowHandle, Win32WindowHandle, WindowsDisplayHandle,
};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CS_OWNDC, CreateWindowExW, DefWindowProcW, DestroyWindow, RegisterClassExW, WNDCLASSEXW,
    WS_POPUP,
};

use super::{Opened, load};

pub(super) const REMEDY: &str = "Update the graphics driver. On a machine with no GPU, put Mesa's \
    opengl32.dll and libgallium_wgl.dll beside muslin.exe.";

/// The fields are dropped in this order, so the window outlives what draws to it.
pub(super) struct Context {
    context: PossiblyCurrentContext,
    _surface: Surface<WindowSurface>,
    _window: Window,
}

impl Drop for Context {
    fn drop(&mut self) {
        // If this fails, the context only lingers.
        let _ = self.context.make_not_current_in_place();
    }
}

struct Window(HWND);

impl Window {
    fn new() -> Result<(Self, RawWindowHandle), std::io::Error> {
        let name = windows_sys::w!("MuslinSheet");
        // SAFETY: a null name asks for this program's own module.
        let instance = unsafe { GetModuleHandleW(null()) };
        // SAFETY: the name is static and ends in 0. Registering the class a second time fails, but
        // harmlessly.
        let window = unsafe {
            RegisterClassExW(&WNDCLASSEXW {
                cbSize: size_of::<WNDCLASSEXW>() as u32,
                style: CS_OWNDC,
                lpfnWndProc: Some(DefWindowProcW),
                hInstance: instance,
                lpszClassName: name,
                ..Default::default()
            });
            CreateWindowExW(
                0,
                name,
                name,
                WS_POPUP,
                0,
                0,
                1,
                1,
                null_mut(),
                null_mut(),
                instance,
                null(),
            )
        };
        let mut handle = Win32WindowHandle::new(
            NonZeroIsize::new(window as isize).ok_or_else(std::io::Error::last_os_error)?,
        );
        handle.hinstance = NonZeroIsize::new(instance as isize);
        Ok((Self(window), RawWindowHandle::Win32(handle)))
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // SAFETY: the window is ours, and this is the thread that made it.
        unsafe { DestroyWindow(self.0) };
    }
}

pub(super) fn open() -> Opened<Context> {
    let (window, handle) = Window::new()?;
    let template = ConfigTemplateBuilder::new().compatible_with_native_window(handle).build();
    let version = ContextApi::OpenGl(Some(Version::new(3, 3)));
    let attributes = ContextAttributesBuilder::new()
        .with_context_api(version)
        .with_profile(GlProfile::Core)
        .build(Some(handle));
    let one_pixel = SurfaceAttributesBuilder::<WindowSurface>::new().build(
        handle,
        NonZeroU32::MIN,
        NonZeroU32::MIN,
    );
    // SAFETY: the window outlives the surface and the context.
    unsafe {
        let display =
            Display::new(RawDisplayHandle::Windows(WindowsDisplayHandle::new()), Some(handle))?;
        let config = display.find_configs(template)?.next().ok_or("WGL offers no pixel format")?;
        let surface = display.create_window_surface(&config, &one_pixel)?;
        let context = display.create_context(&config, &attributes)?.make_current(&surface)?;
        Ok((Context { context, _surface: surface, _window: window }, load(&display)))
    }
}
