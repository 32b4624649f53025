//! What differs between desktops: dropping files on Wayland, and quitting on macOS.

use eframe::{EventLoopBuilder, UserEvent};

/// Whether this is a system whose desktops are X11 or Wayland.
const IS_X11_OR_WAYLAND: bool = cfg!(all(unix, not(target_os = "macos")));

/// What to tell a reviewer whose window cannot take dropped files.
pub(super) const NO_DROPPING: &str = "Files cannot be dropped on this window, as the desktop has no \
    XWayland. Open them with Ctrl+O, or by path with Ctrl+L.";

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

fn has_wayland() -> bool {
    IS_X11_OR_WAYLAND && (is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET"))
}

pub(super) fn has_display() -> bool {
    !IS_X11_OR_WAYLAND || is_set("DISPLAY") || has_wayland()
}

/// Whether files can be dropped on the window. winit has no drag and drop on Wayland itself.
pub(super) fn takes_drops() -> bool {
    is_set("DISPLAY") || !has_wayland()
}

/// Has the window open through XWayland where there is one, so that files can be dropped on it.
#[cfg(all(unix, not(target_os = "macos")))]
pub(super) fn prepare(event_loop: &mut EventLoopBuilder<UserEvent>) {
    use winit::platform::x11::EventLoopBuilderExtX11;

    if is_set("DISPLAY") {
        event_loop.with_x11();
    }
}

/// Leaves out winit's menu, whose Quit ends the program at once. Cmd+Q then reaches the window's own
/// Quit, which asks about unsaved work.
#[cfg(target_os = "macos")]
pub(super) fn prepare(event_loop: &mut EventLoopBuilder<UserEvent>) {
    use winit::platform::macos::EventLoopBuilderExtMacOS;

    event_loop.with_default_menu(false);
}

/// Windows needs nothing.
#[cfg(not(unix))]
pub(super) fn prepare(_: &mut EventLoopBuilder<UserEvent>) {}
