//! Works the window as a person does: by what its controls are called, with no display.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Key, Modifiers, Pos2, Role, TexturesDelta};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, TestRenderer};
use muslin::app::App;
use muslin::render::{Canvas, Scene};

/// Far longer than any job takes, even on a busy machine. It only stops a hang.
const PATIENCE: Duration = Duration::from_secs(600);

pub struct Window {
    pub harness: Harness<'static, App>,
}

/// Opens GL only if a picture is asked for.
#[derive(Default)]
struct Camera {
    canvas: Option<Canvas>,
    textures: TexturesDelta,
}

impl TestRenderer for Camera {
    fn handle_delta(&mut self, delta: &mut TexturesDelta) {
        self.textures.append(std::mem::take(delta));
    }

    fn render(
        &mut self,
        context: &egui::Context,
        output: &egui::FullOutput,
    ) -> Result<image::RgbaImage, String> {
        let canvas = self.canvas.get_or_insert_with(|| Canvas::new().unwrap());
        canvas
            .draw_interface(context, output.shapes.clone(), &mut self.textures)
            .map_err(|error| error.to_string())
    }
}

impl Drop for Camera {
    fn drop(&mut self) {
        self.textures.clear();
    }
}

impl Window {
    /// Returns at once, before anything is loaded.
    pub fn launch(paths: Vec<PathBuf>) -> Self {
        Self::launch_at([1440.0, 900.0], paths)
    }

    /// In the smallest window that everything must be reachable in.
    pub fn small<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Self {
        let mut window = Self::launch_at(
            [1280.0, 720.0],
            paths.into_iter().map(|path| path.as_ref().to_owned()).collect(),
        );
        window.settle();
        window
    }

    fn launch_at(size: [f32; 2], paths: Vec<PathBuf>) -> Self {
        let builder =
            Harness::builder().with_size(size).with_step_dt(1.0 / 60.0).with_max_steps(1000);
        let builder = builder
            .with_accessibility_check(false)
            .allow_missing_glyphs()
            .with_render_cursor(false)
            .renderer(Camera::default());
        Self { harness: builder.build_eframe(|creation| App::new(&creation.egui_ctx, paths)) }
    }

    pub fn open<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Self {
        let mut window =
            Self::launch(paths.into_iter().map(|path| path.as_ref().to_owned()).collect());
        window.settle();
        window
    }

    pub fn demo() -> Self {
        Self::open::<&str>([])
    }

    pub fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        self.harness.step();
        while !holds(self) {
            assert!(started.elapsed() < PATIENCE, "gave up waiting:\n{:#?}", self.harness);
            std::thread::sleep(Duration::from_millis(4));
            self.harness.step();
        }
    }

    /// Until every job has ended and the camera has come to rest.
    pub fn settle(&mut self) {
        for _ in 0..2 {
            self.wait_until(|window| !window.harness.state().is_busy());
            self.harness.run_steps(12);
        }
    }

    pub fn scene(&self) -> Scene {
        self.harness.state().scene().expect("no body is on show")
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    pub fn click(&mut self, label: &str) {
        self.click_on(Role::Button, label);
    }

    pub fn click_on(&mut self, role: Role, label: &str) {
        self.harness.get_by_role_and_label(role, label).click();
        self.settle();
    }

    pub fn pick(&mut self, picker: &str, choice: &str) {
        self.harness.get_by_role_and_label(Role::ComboBox, picker).scroll_to_me();
        self.settle();
        self.harness.get_by_role_and_label(Role::ComboBox, picker).click();
        self.harness.run_steps(3);
        // A list is drawn last, so its entry is the last of that name.
        self.harness.get_all_by_role_and_label(Role::Button, choice).last().unwrap().click();
        self.settle();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    /// The place a share of the way along a slider or the timeline.
    pub fn along(&self, slider: &str, share: f32) -> Pos2 {
        self.harness.get_by_role_and_label(Role::Slider, slider).rect().lerp_inside([share, 0.5])
    }

    /// Where a point of the world is in the viewport.
    pub fn place_of(&self, point: muslin::glam::Vec3) -> Pos2 {
        let rect = self.harness.get_by_label("Viewport").rect();
        let place = self.scene().camera.project(point, rect.aspect_ratio()).unwrap();
        rect.center() + egui::vec2(place.x, -place.y) * rect.size() / 2.0
    }

    pub fn hold(&mut self, at: Pos2) {
        self.harness.hover_at(at);
        self.harness.drag_at(at);
        self.harness.run_steps(2);
    }
}
