//! Puts a scene into an egui painter, which is how the window and the sheets both draw.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Scene;
use super::gpu::Renderer;
use super::pictures::TextureCache;
use crate::Error;
use crate::outfit::Outfit;
use crate::warning::Warning;

/// A renderer for one GL context, made when it first draws. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct Viewer {
    state: Arc<Mutex<RenderState>>,
    pictures: TextureCache,
}

#[derive(Default)]
struct RenderState {
    renderer: Option<Renderer>,
    failure: Option<Error>,
}

impl Viewer {
    /// Another renderer, for a second picture in the same frame, that shares the decoded textures.
    pub fn twin(&self) -> Self {
        Self { state: Arc::default(), pictures: self.pictures.clone() }
    }

    /// Does the slow part of an outfit's first frame ahead of time, on any thread. Returns a
    /// warning for each texture that cannot be decoded.
    pub fn prepare(&self, outfit: &Outfit) -> Vec<Warning> {
        outfit.drawn_body();
        self.pictures.prepare(outfit)
    }

    /// Queues a scene to be drawn into `rect` when egui paints the frame.
    pub fn paint(&self, painter: &egui::Painter, rect: egui::Rect, scene: Scene) {
        let viewer = self.clone();
        let callback = egui_glow::CallbackFn::new(move |info, painter| {
            let mut state = viewer.state();
            let renderer = match &mut state.renderer {
                Some(renderer) => Ok(renderer),
                empty => Renderer::new(painter.gl(), viewer.pictures.clone())
                    .map(|new| empty.insert(new)),
            };
            state.failure = renderer.and_then(|renderer| renderer.paint(&scene, &info)).err();
        });
        painter.add(egui::PaintCallback { rect, callback: Arc::new(callback) });
    }

    /// Why the last scene could not be drawn.
    pub fn failure(&self) -> Option<Error> {
        self.state().failure.clone()
    }

    /// Frees what is on the GPU. The context must still be current.
    pub fn release(&self) {
        self.state().renderer = None;
    }

    fn state(&self) -> MutexGuard<'_, RenderState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
