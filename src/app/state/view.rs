//! How the outfit is looked at. None of it is undone, and none of it changes a verdict.

use std::collections::BTreeMap;
use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec3, Vec4};

use super::State;
use super::orbit::Orbit;
use super::plan::Key;
use super::visit::Visit;
use crate::app::actions::Toward;
use crate::check::{Spot, Tally};
use crate::findings::{Probe, Ray};
use crate::geometry::Bounds;
use crate::outfit::SurfaceId;
use crate::pose;
use crate::render::scene::{front_yaw, posed_points};
use crate::render::{Camera, Scene, Style};

/// A body is first seen from a little to one side and above, with room for the viewport's buttons.
const FIRST_YAW: f32 = 0.45;
const FIRST_PITCH: f32 = 0.1;
const FRAMING_MARGIN: f32 = 1.28;

/// A double-click brings the eye this much of the way in, but no nearer than a close-up needs.
const FOCUS_ZOOM: f32 = 0.55;
const FOCUS_DISTANCE: f32 = 0.7;

/// What the timeline plots.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::app) enum Measure {
    #[default]
    Points,
    Depth,
    Area,
    Layers,
    Holes,
}

impl Measure {
    pub const ALL: [(Self, &str, &str); 5] = [
        (Self::Points, "Points", "Skin points showing through each piece, at any depth"),
        (Self::Depth, "Depth", "The deepest of them, in mm, against the limit"),
        (Self::Area, "Area", "Skin showing through each piece, in cm², against the limit"),
        (Self::Layers, "Layers", "Points of lower pieces showing through, past the limit"),
        (Self::Holes, "Holes", "Masked skin points that can be seen"),
    ];

    pub fn of(self, tally: &Tally) -> f32 {
        match self {
            Self::Points => tally.proud as f32,
            Self::Depth => tally.deepest_mm,
            Self::Area => tally.area_cm2,
            Self::Layers => tally.layer_faults as f32,
            Self::Holes => tally.holes as f32,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::app) enum Side {
    /// With every piece as it was before its fit.
    Before,
    After,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::app) enum Compare {
    #[default]
    Off,
    Before,
    SideBySide,
}

#[derive(Default)]
pub(in crate::app) struct View {
    pub orbit: Orbit,
    pub style: Style,
    pub hides_marks: bool,
    pub shows_heat: bool,
    pub compare: Compare,
    pub measure: Measure,
    pub selected: Option<Key>,
    /// Pieces, and `None` for the body.
    pub hidden: Vec<Option<Key>>,
    /// Shows the selected piece as the only one worn.
    pub is_solo: bool,
    pub spot: Option<Visit>,
    /// Set while a cell of the grid is being opened, with its worst spot if it has one.
    pub awaited: Option<Option<Spot>>,
    pub shows_grid: bool,
    pub probe: Option<Probe>,
    /// Morph targets held at a weight, by name.
    pub morphs: BTreeMap<String, f32>,
    pub tint: Vec4,
}

impl View {
    pub fn shows(&self, part: Option<&Key>) -> bool {
        match part {
            Some(_) if self.is_solo && self.selected.is_some() => part == self.selected.as_ref(),
            _ => !self.hidden.iter().any(|hidden| hidden.as_ref() == part),
        }
    }

    pub(super) fn toggle_hidden(&mut self, part: Option<Key>) {
        let was_shown = self.shows(part.as_ref());
        self.is_solo &= part.is_none();
        self.hidden.retain(|hidden| *hidden != part);
        self.hidden.extend(was_shown.then_some(part));
    }
}

impl State {
    /// What the viewport is split into, from the left.
    pub fn sides(&self) -> &'static [Side] {
        match self.view.compare {
            _ if self.dressed.as_ref().is_none_or(|dressed| dressed.before.is_none()) => {
                &[Side::After]
            }
            Compare::Off => &[Side::After],
            Compare::Before => &[Side::Before],
            Compare::SideBySide => &[Side::Before, Side::After],
        }
    }

    pub fn scene(&self, side: Side) -> Option<Scene> {
        let dressed = self.dressed.as_ref()?;
        let view = &self.view;
        let (outfit, inspection) = match side {
            Side::Before => (dressed.before.as_ref()?, &self.inspection_before),
            Side::After => (&dressed.outfit, &self.inspection),
        };
        let worn = &dressed.plan.worn;
        let mut scene = Scene::seen_by(outfit.clone(), self.pose.clone(), view.orbit.camera);
        scene.style = view.style;
        scene.tint = view.tint;
        scene.hides_body = !view.shows(None);
        scene.hidden.retain(|_| !view.is_solo);
        scene.hidden.extend((0..worn.len()).filter(|&index| !view.shows(Some(&worn[index]))));
        if view.shows_heat && side == Side::After {
            scene.heat.clone_from(&dressed.heat);
        }
        if !view.hides_marks {
            let shows = |name: &str| dressed.key_of(name).is_some_and(|key| view.shows(Some(key)));
            scene.marks = inspection.marks(
                self.playhead.clip_of(outfit.body()),
                &self.pose,
                view.style.masks,
                shows,
            );
        }
        Some(scene)
    }

    pub(super) fn frame_body(&mut self) {
        let Some(body) = self.body() else { return };
        let bounds = Bounds::of(body.surface().points().iter().copied());
        let radius = bounds.size().max_element() / 2.0 * FRAMING_MARGIN;
        let camera =
            Camera::framing(bounds.centre(), radius, front_yaw(body) + FIRST_YAW, FIRST_PITCH);
        self.view.orbit.jump_to(camera);
    }

    /// Frames the selected piece or, if that is framed already, the whole figure.
    pub(super) fn frame_selection(&mut self) {
        let Some(dressed) = &self.dressed else { return };
        let now = self.view.orbit.goal();
        let framing = |points: Vec<Vec3>| {
            let bounds = Bounds::of(points);
            let radius = bounds.size().max_element() / 2.0 * FRAMING_MARGIN;
            Camera {
                orthographic: now.orthographic,
                ..Camera::framing(bounds.centre(), radius, now.yaw, now.pitch)
            }
        };
        let meshes = self.selected().map(|(_, index)| dressed.outfit.pieces()[index].meshes());
        let piece = meshes.map(|meshes| {
            framing(meshes.iter().flat_map(|mesh| pose::vertices(mesh, &self.pose)).collect())
        });
        let piece = piece.filter(|camera| {
            camera.distance > 0.0 && (camera.target, camera.distance) != (now.target, now.distance)
        });
        self.view
            .orbit
            .glide_to(piece.unwrap_or_else(|| framing(posed_points(&dressed.outfit, &self.pose))));
    }

    pub(super) fn look(&mut self, toward: Toward) {
        let (turn, pitch) = match toward {
            Toward::Front => (0.0, 0.0),
            Toward::Back => (PI, 0.0),
            Toward::Right => (FRAC_PI_2, 0.0),
            Toward::Left => (-FRAC_PI_2, 0.0),
            Toward::Top => (0.0, FRAC_PI_2),
            Toward::Bottom => (0.0, -FRAC_PI_2),
        };
        let yaw = self.body().map_or(0.0, |body| front_yaw(body)) + turn;
        self.view.orbit.glide_to(Camera { yaw, pitch, ..self.view.orbit.goal() });
    }

    pub(super) fn click(&mut self, ray: (Vec3, Vec3), focuses: bool) {
        let Some(scene) = self.scene(self.sides()[self.sides().len() - 1]) else { return };
        let findings = self.inspection.findings(&self.pose).iter();
        let marked: Vec<usize> = findings
            .filter(|found| found.lower.is_none() && found.kind != crate::check::Kind::Area)
            .map(|found| found.point)
            .collect();
        self.errand(None, Some("click"), move |_| {
            let ray = Ray { origin: ray.0, direction: ray.1 };
            let shown = |part: SurfaceId| {
                part.piece().map_or(!scene.hides_body, |index| !scene.hidden.contains(&index))
            };
            // X-ray is for reaching the skin.
            let under = Probe::along(&scene.outfit, &scene.pose, ray, &marked, |part| {
                part == SurfaceId::Skin && shown(part)
            });
            let probe = under
                .filter(|_| scene.style.x_ray)
                .or_else(|| Probe::along(&scene.outfit, &scene.pose, ray, &marked, shown));
            Ok(move |state: &mut State| {
                if !state
                    .body()
                    .is_some_and(|body| std::sync::Arc::ptr_eq(body, scene.outfit.body()))
                {
                    return;
                }
                if let Some(probe) = probe.as_ref().filter(|_| focuses) {
                    let now = state.view.orbit.goal();
                    let nearest = FOCUS_DISTANCE * scene.outfit.body().scale();
                    let distance = (now.distance * FOCUS_ZOOM).max(nearest).min(now.distance);
                    state.view.orbit.glide_to(Camera { target: probe.position, distance, ..now });
                }
                if let Some(piece) = probe.as_ref().and_then(|probe| probe.clicked.piece()) {
                    state.select_named(&scene.outfit.pieces()[piece].name);
                }
                state.view.probe = probe;
            })
        });
    }

    pub(super) fn select_named(&mut self, piece: &str) {
        if let Some(key) = self.dressed.as_ref().and_then(|dressed| dressed.key_of(piece)) {
            self.view.selected = Some(key.clone());
        }
    }
}
