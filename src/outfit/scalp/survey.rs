//! Finding one head on a body: its braincase, its ears and its skin as distances.

use std::ops::Range;

use glam::{Affine3A, Mat3, Vec2, Vec3};

use super::dome::{Dome, STEP_DEGREES, angles, direction};
use crate::Result;
use crate::outfit::{Body, MM};
use crate::rig::Region;

/// The radius of the braincase that every length of hair is given for.
pub(super) const STANDARD_RADIUS: f32 = 96.0 * MM;

/// The middle of the braincase is this many radii below the top of the head.
const CENTRE_DEPTH: f32 = 0.96;

/// How many radii from the centre a ray down the neck is followed.
pub(super) const MAX_RAY_RADII: f32 = 2.6;

/// Degrees of yaw that the root of an ear is narrower than, and a skull's own curves are not.
const EAR_ROOT_SPAN: f32 = 42.0;

/// Skin this far off the skull, and joined to the ear's tip, is ear. A head whose tip is not twice
/// as far off has no ears.
const EAR_RISE: f32 = 3.0 * MM;

/// Long hair covers an ear that stands no further than this off the skull, and hides a longer one.
const COVERABLE_EAR: f32 = 36.0 * MM;

/// The degrees of yaw and of pitch within which an ear is looked for: wide enough for an elf's, and
/// short of the cheek and the jaw.
const EAR_YAWS: Range<f32> = 72.0..150.0;
const EAR_PITCHES: Range<f32> = -52.0..50.0;
/// The search for the braincase starts this share of the way up the head, and settles in this many
/// rounds.
const BRAINCASE_START: f32 = 0.65;
const BRAINCASE_ROUNDS: usize = 5;
/// The rays that measure the braincase are aimed this many degrees up, over the eyes and the ears.
const BRAINCASE_PITCH: f32 = 25.0;

/// The measurements of one body's head.
#[derive(Debug, Clone)]
pub(crate) struct Survey {
    /// The head's own space has the middle of the braincase at its origin.
    pub world_from_head: Affine3A,
    /// The braincase's radius over the standard one.
    pub size: f32,
    /// For each skin point, whether it is on the head.
    pub is_head: Vec<bool>,
    /// For each skin point, whether it is on an ear.
    pub is_ear: Vec<bool>,
    /// Whether an ear stands too far off the skull for long hair to cover it.
    pub has_long_ears: bool,
    /// The first skin in each direction, with the ears planed off.
    pub(super) planed: Dome,
}

impl Survey {
    /// Measures a body's head. Fails if the body is no humanoid, or has no skull round its head
    /// bone.
    pub fn new(body: &Body) -> Result<Self> {
        let humanoid = body.humanoid()?;
        let skin = body.surface();
        let regions = humanoid.regions(body.skeleton());
        let on_head = |point: usize| regions[skin.main_bone(point)].0 == Region::Head;
        let is_head: Vec<bool> = (0..skin.point_count()).map(on_head).collect();
        let axes = Mat3::from_cols(humanoid.left, humanoid.up, humanoid.forward);
        let (centre, radius) = braincase(body, &is_head, axes).ok_or_else(|| {
            let bone = &body.skeleton().bones()[humanoid.head].name;
            body.model()
                .error(format!("has no skull round its bone \"{bone}\" for hair to grow on"))
        })?;

        let reach = MAX_RAY_RADII * radius;
        let first =
            |out| skin.bvh().ray(centre, axes * out, reach).map_or(reach, |hit| hit.distance);

        // Taking the minimum over a span and then the maximum removes every bump narrower than the
        // span, and so planes off the ears.
        let span = [(EAR_ROOT_SPAN / 2.0 / STEP_DEGREES) as usize, 0];
        let mut survey = Self {
            world_from_head: Affine3A::from_mat3_translation(axes, centre),
            size: radius / STANDARD_RADIUS,
            is_ear: vec![false; is_head.len()],
            is_head,
            has_long_ears: false,
            planed: Dome::new(first).spread(span, u32::min).spread(span, u32::max),
        };
        survey.find_ears(body);
        Ok(survey)
    }

    /// Every skin point in the head's space.
    pub fn points(&self, body: &Body) -> Vec<Vec3> {
        let head_from_world = self.world_from_head.inverse();
        body.surface().points().iter().map(|&at| head_from_world.transform_point3(at)).collect()
    }

    /// Marks, on each side, the connected skin that stands furthest off the planed skull.
    fn find_ears(&mut self, body: &Body) {
        let points = self.points(body);
        let graph = body.surface().graph();
        let rise = |point: usize| {
            (points[point].length() - self.planed.distance(points[point])) / self.size
        };
        let may_be_ear = |point: usize| {
            let Vec2 { x: yaw, y: pitch } = angles(points[point]);
            self.is_head[point] && EAR_YAWS.contains(&yaw.abs()) && EAR_PITCHES.contains(&pitch)
        };
        let islands = graph.islands(|point| may_be_ear(point) && rise(point) > EAR_RISE);
        let tip = |island: &[usize]| island.iter().map(|&point| rise(point)).fold(0.0, f32::max);
        for side in [1.0, -1.0] {
            let own = islands.iter().filter(|island| points[island[0]].x * side > 0.0);
            let ear = own.max_by(|a, b| tip(a).total_cmp(&tip(b)));
            let Some(ear) = ear.filter(|ear| tip(ear) > 2.0 * EAR_RISE) else { continue };
            self.has_long_ears |= tip(ear) > COVERABLE_EAR;
            // One ring more takes in the root and the bottom of the bowl.
            for point in ear.iter().flat_map(|&point| graph.around(point).chain([point])) {
                self.is_ear[point] = true;
            }
        }
    }
}

/// The middle and the radius of the ball that the top of the head is most like.
fn braincase(body: &Body, is_head: &[bool], axes: Mat3) -> Option<(Vec3, f32)> {
    let skin = body.surface();
    let head =
        || skin.points().iter().zip(is_head).filter(|&(_, &is_head)| is_head).map(|(&at, _)| at);
    let (low, high) =
        head().fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let joint = body.skeleton().rest().position(body.humanoid().ok()?.head);
    let mut centre = joint.with_y(low.y + (high.y - low.y) * BRAINCASE_START);
    let reach = high.distance(low);
    let mut radius = 0.0;
    for _ in 0..BRAINCASE_ROUNDS {
        let distance = |yaw: f32, pitch: f32| {
            let out = axes * direction(Vec2::new(yaw, pitch));
            skin.bvh().ray(centre, out, reach).map(|hit| hit.distance)
        };
        // Each round moves the centre to the middle of what its rays meet.
        let [front, left, back, right] =
            [0.0, 90.0, 180.0, 270.0].map(|yaw| distance(yaw, BRAINCASE_PITCH));
        let front = front?;
        let left = left?;
        let back = back?;
        let right = right?;
        let top = distance(0.0, 90.0)?;
        radius = (front + left + back + right) / 4.0;
        centre += axes
            * Vec3::new((left - right) / 2.0, top - CENTRE_DEPTH * radius, (front - back) / 2.0);
    }
    (radius > 0.0 && centre.is_finite()).then_some((centre, radius))
}
