//! Pictures made with no display.

use std::sync::Arc;

use egui::{Pos2, Rect};
use egui_system_font_provider::SystemFontProvider;
use glam::UVec2;
use image::RgbaImage;

use super::gpu::{self, RenderTarget};
use super::headless::Headless;
use super::{Scene, Viewer, colours};
use crate::{Error, Result};

/// A GL context with no window, and the renderer on it. Use one at a time on a thread.
pub struct Canvas {
    viewer: Viewer,
    painter: egui_glow::Painter,
    /// Lays out the text and shapes that are drawn over a scene.
    labels: egui::Context,
    /// What the last picture was drawn into, kept while the size stays the same.
    target: Option<RenderTarget>,
    // Declared last so that it outlives everything made on it.
    headless: Headless,
}

impl Canvas {
    /// Fails, saying what to install, on a machine with no OpenGL 3.3.
    pub fn new() -> Result<Self> {
        let headless = Headless::new()?;
        let painter = egui_glow::Painter::new(headless.gl.clone(), "", None, false)
            .map_err(|error| Error::System(format!("OpenGL cannot draw text: {error}")))?;
        let labels = egui::Context::default();
        // A file's name may be in a script that the built-in fonts lack.
        labels.add_font_provider(Arc::new(SystemFontProvider::new()));
        Ok(Self { viewer: Viewer::default(), painter, labels, target: None, headless })
    }

    /// Draws a scene at a size in pixels.
    pub fn draw(&mut self, scene: &Scene, width: u32, height: u32) -> Result<RgbaImage> {
        self.paint(UVec2::new(width, height), |painter, viewer| {
            viewer.paint(painter, painter.clip_rect(), scene.clone());
        })
    }

    /// How many buffers and textures this thread has had GL allocate. Playing a clip adds none.
    pub fn allocations(&self) -> usize {
        gpu::allocations()
    }

    /// A picture of an egui frame, with any viewport in it.
    #[doc(hidden)]
    pub fn draw_interface(
        &mut self,
        context: &egui::Context,
        shapes: Vec<egui::epaint::ClippedShape>,
        textures: &mut egui::TexturesDelta,
    ) -> Result<RgbaImage> {
        let scale = context.pixels_per_point();
        let size = (context.content_rect().size() * scale).round();
        let size = UVec2::new(size.x as u32, size.y as u32).max(UVec2::ONE);
        if self.target.as_ref().is_none_or(|target| target.size != size) {
            self.target = None;
        }
        let target = match &mut self.target {
            Some(target) => target,
            empty => empty.insert(
                RenderTarget::colour(&self.headless.gl, size).inspect_err(|_| textures.clear())?,
            ),
        };
        target.bind();
        self.painter.clear(size.into(), colours::PAGE.to_normalized_gamma_f32());
        let primitives = context.tessellate(shapes, scale);
        self.painter.paint_and_update_textures(size.into(), scale, &primitives, textures);
        Ok(target.read())
    }

    pub(crate) fn viewer(&self) -> &Viewer {
        &self.viewer
    }

    /// A picture of whatever `paint` draws, at one pixel to the point.
    pub(super) fn paint(
        &mut self,
        size: UVec2,
        paint: impl Fn(&egui::Painter, &Viewer),
    ) -> Result<RgbaImage> {
        let rect = Rect::from_min_size(Pos2::ZERO, egui::vec2(size.x as f32, size.y as f32));
        let input = egui::RawInput { screen_rect: Some(rect), ..Default::default() };
        let labels = self.labels.clone();
        let mut output =
            labels.run_ui(input, |ui| paint(&ui.painter().with_clip_rect(rect), &self.viewer));
        let picture = self.draw_interface(&labels, output.shapes, &mut output.textures_delta)?;
        self.viewer.failure().map_or(Ok(picture), Err)
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        self.viewer.release();
        self.painter.destroy();
    }
}
