//! Finding one head on a body: its braincase, its ears and its skin as distances.

use glam::{Affine3A, Mat3, Vec2, Vec3};

use super::dome::{Dome, STEP, angles, direction};
use crate::Result;
use crate::outfit::{Body, MM};
use crate::rig::Region;

/// The braincase of the head that every length of hair is given for.
pub(super) const STANDARD_RADIUS: f32 = 96.0 * MM;

/// The middle of the braincase is this many radii below the top of the head.
const CENTRE_DEPTH: f32 = 0.96;

/// How many radii from the centre a ray down the neck is followed.
pub(super) const FARTHEST: f32 = 2.6;

/// Degrees of yaw that the root of an ear is narrower than, and a skull's own curves are not.
const EAR_ROOT_SPAN: f32 = 42.0;

/// Skin this far off the skull, and joined to the ear's tip, is ear. A head whose tip is not twice
/// as far off has no ears.
const EAR_RISE: f32 = 3.0 * MM;

/// Long hair covers an ear that stands no further than this off the skull, and hides a longer one.
const COVERABLE_EAR: f32 = 36.0 * MM;

/// A head as one body has it.
#[derive(Debug, Clone)]
pub(crate) struct Survey {
    /// The head's own space has the middle of the braincase at its origin.
    pub world_from_head: Affine3A,
    /// Its radius over the standard one.
    pub size: f32,
    /// For each skin point.
    pub is_head: Vec<bool>,
    pub is_ear: Vec<bool>,
    pub has_long_ears: bool,
    /// The first skin in each direction, with the ears planed off.
    pub(super) planed: Dome,
}

impl Survey {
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

        let reach = FARTHEST * radius;
        let first =
            |out| skin.bvh().ray(centre, axes * out, reach).map_or(reach, |hit| hit.distance);
        let span = [(EAR_ROOT_SPAN / 2.0 / STEP) as usize, 0];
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

    fn find_ears(&mut self, body: &Body) {
        let points = self.points(body);
        let graph = body.surface().graph();
        let rise = |point: usize| {
            (points[point].length() - self.planed.distance(points[point])) / self.size
        };
        // Wide enough for an elf's ear, and short of the cheek and the jaw.
        let may_be_ear = |point: usize| {
            let Vec2 { x: yaw, y: pitch } = angles(points[point]);
            self.is_head[point]
                && (72.0..150.0).contains(&yaw.abs())
                && (-52.0..50.0).contains(&pitch)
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
    let head = || skin.points().iter().zip(is_head).filter(|pair| *pair.1).map(|pair| *pair.0);
    let (low, high) =
        head().fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let joint = body.skeleton().rest().position(body.humanoid().ok()?.head);
    let mut centre = joint.with_y(low.y + (high.y - low.y) * 0.65);
    let reach = high.distance(low);
    let mut radius = 0.0;
    for _ in 0..5 {
        let distance = |yaw: f32, pitch: f32| {
            let out = axes * direction(Vec2::new(yaw, pitch));
            skin.bvh().ray(centre, out, reach).map(|hit| hit.distance)
        };
        // Aimed over the eyes and the ears.
        let [front, left, back, right] = [0.0, 90.0, 180.0, 270.0].map(|yaw| distance(yaw, 25.0));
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
