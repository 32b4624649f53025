//! Opening the window, or saying what the machine lacks.

use std::path::PathBuf;

use super::storage::Storage;
use super::{App, desktop};
use crate::{Error, Result};

const NO_DISPLAY: &str = "there is no display to open the window on. Run it on a desktop, or under \
    `xvfb-run` (`apt install xvfb`); `muslin check` and `muslin sheet` need none";

const REMEDY: &str = if cfg!(any(windows, target_os = "macos")) {
    "It needs OpenGL 3.3; update the graphics driver"
} else {
    "It needs a display, OpenGL 3.3 and the keyboard libraries: `apt install libgl1 libegl1 \
     libgl1-mesa-dri libxkbcommon-x11-0 libxcursor1 libxi6` on Debian and Ubuntu, `dnf install \
     mesa-libGL mesa-libEGL mesa-dri-drivers libxkbcommon-x11 libXcursor libXi` on Fedora"
};

/// In a smaller window the panels would leave no room for the viewport.
const MIN_WINDOW_SIZE: egui::Vec2 = egui::vec2(1000.0, 620.0);

/// Runs the window until it is closed.
pub fn run(paths: Vec<PathBuf>) -> Result<()> {
    if !desktop::has_display() {
        return Err(Error::System(NO_DISPLAY.to_owned()));
    }
    let storage = Storage::usual_folder();
    let layout = storage.as_deref().map(Storage::layout_in).unwrap_or_default();
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("muslin")
        .with_inner_size(egui::Vec2::from(layout.window_size).max(MIN_WINDOW_SIZE))
        .with_min_inner_size(MIN_WINDOW_SIZE)
        .with_drag_and_drop(true);
    // The renderer has its own depth and samples, so the window asks for none it might be refused.
    let options = eframe::NativeOptions {
        viewport,
        event_loop_builder: Some(Box::new(desktop::prepare)),
        ..Default::default()
    };

    // winit panics when a library that it loads is missing. Until the window is up, a panic is
    // therefore the machine's fault, and is told as an error.
    let mut usual_hook = Some(std::panic::take_hook());
    std::panic::set_hook(Box::new(|_| {}));
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        eframe::run_native(
            "Muslin",
            options,
            Box::new(|creation| {
                if let Some(hook) = usual_hook.take() {
                    std::panic::set_hook(hook);
                }
                Ok(Box::new(App::with_storage(&creation.egui_ctx, paths, storage.as_deref())))
            }),
        )
    }));
    let never_opened = usual_hook.map(std::panic::set_hook).is_some();
    let cause = match outcome {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(error)) => error.to_string(),
        Err(panic) if never_opened => match panic.downcast::<String>() {
            Ok(text) => *text,
            Err(panic) => panic.downcast_ref::<&str>().copied().unwrap_or_default().to_owned(),
        },
        Err(panic) => std::panic::resume_unwind(panic),
    };
    Err(Error::System(format!(
        "the window cannot open ({}). {REMEDY}",
        cause.trim_end_matches('.')
    )))
}
