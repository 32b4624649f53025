//! Linux and the BSDs: an EGL device, which is a GPU or Mesa's software renderer.

use glutin::api::egl::{context::PossiblyCurrentContext, device::Device, display::Display};
use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
use glutin::prelude::*;

use super::{Opened, load};

pub(super) const REMEDY: &str = "Install Mesa: `apt install libegl1 libgl1-mesa-dri` on Debian and \
    Ubuntu, `dnf install mesa-libEGL mesa-dri-drivers` on Fedora. No GPU or display is needed.";

pub(super) struct Context(PossiblyCurrentContext);

impl Drop for Context {
    fn drop(&mut self) {
        // A context that is still current is not freed; if this fails, it only lingers.
        let _ = self.0.make_not_current_in_place();
    }
}

/// Takes the first device that works: a container often lists a GPU that it may not open.
pub(super) fn open() -> Opened<Context> {
    let mut opened = Err("EGL lists no device".into());
    for device in Device::query_devices().map_err(|error| format!("EGL: {error}"))? {
        opened = open_device(&device);
        if opened.is_ok() {
            break;
        }
    }
    opened
}

fn open_device(device: &Device) -> Opened<Context> {
    let template = ConfigTemplateBuilder::new()
        .with_api(Api::OPENGL)
        .with_surface_type(ConfigSurfaceTypes::empty())
        .build();
    let version = ContextApi::OpenGl(Some(Version::new(3, 3)));
    let attributes = ContextAttributesBuilder::new()
        .with_context_api(version)
        .with_profile(GlProfile::Core)
        .build(None);
    // SAFETY: no native display or window handle is passed, so none can dangle.
    unsafe {
        let display = Display::with_device(device, None)?;
        let config = display.find_configs(template)?.next().ok_or("EGL offers no configuration")?;
        let context = display.create_context(&config, &attributes)?.make_current_surfaceless()?;
        Ok((Context(context), load(&display)))
    }
}
