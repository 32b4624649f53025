//! Everything that one picture depends on.

use std::sync::Arc;

use egui::Color32;
use glam::{Vec3, Vec4};

use super::{Camera, colours};
use crate::geometry::Bounds;
use crate::outfit::{Body, Outfit};
use crate::pose;
use crate::rig::Pose;

/// What colours a surface.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shading {
    /// The surface's own materials.
    #[default]
    Textured,
    /// One plain colour for the skin and another for each piece, so that shape is all there is.
    Clay,
}

/// How the folds of cloth are shown. Billows are part of its shape, and are drawn in every case.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Wrinkling {
    /// Blend the wrinkle maps in
    #[default]
    On,
    /// Leave the cloth smooth
    Off,
    /// Paint compression red, clockwise twist green, counter-clockwise blue and billow yellow
    Channels,
}

/// How an outfit is drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// What colours the surfaces.
    pub shading: Shading,
    /// Paints the body a colour that no garment has.
    pub loud_skin: bool,
    /// Makes the pieces see-through, and shows the marks that they hide.
    pub x_ray: bool,
    /// Draws the triangles' edges.
    pub wireframe: bool,
    /// Leaves out what the pieces' masks hide, as a game would.
    pub masks: bool,
    /// Draws the floor and the shadow on it.
    pub ground: bool,
    /// How the folds of cloth are shown.
    pub wrinkles: Wrinkling,
    /// Draws wrinkles on all cloth, and not only on the pieces that [ask](crate::outfit::Wear::wrinkles).
    pub wrinkles_all_cloth: bool,
    /// Wrinkles and billows have faded out this many metres from a 1.8 m body.
    pub wrinkle_distance: f32,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            shading: Shading::default(),
            loud_skin: false,
            x_ray: false,
            wireframe: false,
            masks: false,
            ground: true,
            wrinkles: Wrinkling::default(),
            wrinkles_all_cloth: false,
            wrinkle_distance: 12.0,
        }
    }
}

/// A dot on a surface.
#[derive(Debug, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Mark {
    position: Vec3,
    size: f32,
    colour: [u8; 4],
}

impl Mark {
    /// A dot of an sRGB colour. At `size` 1 it is as large as a fault's.
    pub fn new(position: Vec3, colour: [u8; 3], size: f32) -> Self {
        Self { position, size, colour: [colour[0], colour[1], colour[2], u8::MAX] }
    }
}

/// For each mesh of a piece, a value from 0 to 1 at each vertex.
pub type Heat = Arc<[Vec<f32>]>;

/// An outfit in one pose, from one place. Cloning shares the meshes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Scene {
    /// What is drawn. Keep the same `Arc` from frame to frame, and nothing is uploaded again.
    pub outfit: Arc<Outfit>,
    /// A pose of the outfit's body.
    pub pose: Pose,
    /// Where the outfit is seen from.
    pub camera: Camera,
    /// How the outfit is drawn.
    pub style: Style,
    /// Dots drawn over the surfaces.
    pub marks: Vec<Mark>,
    /// Leaves the body out.
    pub hides_body: bool,
    /// The indices of the pieces left out.
    pub hidden: Vec<usize>,
    /// Pieces, by index, drawn as heat maps.
    pub heat: Vec<(usize, Heat)>,
    /// A linear colour that washes the skin and nothing worn, and in `w` how strongly.
    pub tint: Vec4,
}

impl Scene {
    /// The whole outfit in a pose, from the +Z side. Of several levels of detail it takes the finest.
    pub fn new(outfit: impl Into<Arc<Outfit>>, pose: Pose) -> Self {
        /// Leaves a little air round the figure.
        const MARGIN: f32 = 1.15;
        let outfit: Arc<Outfit> = outfit.into();
        let outfit = outfit.finest_level().map_or(outfit, Arc::new);
        let bounds = Bounds::of(posed_points(&outfit, &pose));
        let radius = bounds.size().max_element() / 2.0 * MARGIN;
        Self::seen_by(outfit, pose, Camera::framing(bounds.centre(), radius, 0.0, 0.0))
    }

    /// A scene from a given camera. Pieces that the outfit does not show, such as hair under a
    /// helmet, start hidden.
    pub(crate) fn seen_by(outfit: Arc<Outfit>, pose: Pose, camera: Camera) -> Self {
        let hidden = (0..outfit.pieces().len())
            .filter(|&index| outfit.is_under_helmet(index) || !outfit.shows(index))
            .collect();
        Self {
            outfit,
            pose,
            camera,
            style: Style::default(),
            marks: Vec::new(),
            hides_body: false,
            hidden,
            heat: Vec::new(),
            tint: Vec4::ZERO,
        }
    }

    /// The clay colour of the body (`None`) or of a piece.
    pub(super) fn clay(piece: Option<usize>) -> Color32 {
        piece.map_or(colours::CLAY_SKIN, colours::of_piece)
    }

    /// Whether this scene and another would give the same picture.
    pub(super) fn looks_like(&self, other: &Self) -> bool {
        let same_heat =
            |((piece, heat), (other_piece, other_heat)): (&(usize, Heat), &(usize, Heat))| {
                piece == other_piece && Arc::ptr_eq(heat, other_heat)
            };
        // Taken apart so that a new field cannot be forgotten here.
        let Self { outfit, pose, camera, style, marks, hides_body, hidden, heat, tint } = self;
        Arc::ptr_eq(outfit, &other.outfit)
            && *pose == other.pose
            && *camera == other.camera
            && *style == other.style
            && *marks == other.marks
            && *hides_body == other.hides_body
            && *hidden == other.hidden
            && *tint == other.tint
            && heat.len() == other.heat.len()
            && heat.iter().zip(&other.heat).all(same_heat)
    }
}

/// Every point of the body and every vertex of what it wears.
pub(crate) fn posed_points(outfit: &Outfit, pose: &Pose) -> Vec<Vec3> {
    let mut points = pose::points(outfit.body().surface(), pose);
    for mesh in outfit.pieces().iter().flat_map(|piece| piece.meshes()) {
        points.extend(pose::vertices(mesh, pose));
    }
    points
}

/// The yaw of a camera that looks the body in the face.
pub(crate) fn front_yaw(body: &Body) -> f32 {
    body.humanoid().map_or(0.0, |humanoid| humanoid.forward.x.atan2(humanoid.forward.z))
}
