//! The room that each part of a humanoid takes up, which keeps it out of the floor and the others.

use glam::{Affine3A, Quat, Vec3};

use super::frames::Joints;
use super::parts::{Limb, Part};

/// A part keeps about this many points of its skin beside the outermost, to feel for other parts.
const INNER_POINTS: usize = 48;

/// Where a rig has no skin, its parts are as thick as a person's, in leg lengths.
const TRUNK_RADIUS: f32 = 0.12;
const LEG_RADIUS: f32 = 0.06;
const ARM_RADIUS: f32 = 0.03;

/// Where a rig has no skin, its sole is measured as a person's is, in leg lengths: the ankle's
/// height, how far the heel is behind the ankle and the ball before it, and the length of the toes.
const ANKLE_HEIGHT: f32 = 0.08;
const HEEL: f32 = 0.04;
const BALL: f32 = 0.15;
const TOES: f32 = 0.06;

/// One part's share of the figure, in the world at rest.
#[derive(Debug, Clone, Default)]
pub(crate) struct Flesh {
    /// Points on the part's surface or, if it has a `radius`, at its core.
    pub points: Vec<Vec3>,
    radius: f32,
    /// The planes that box the part in, from 26 sides.
    walls: Vec<Wall>,
}

#[derive(Debug, Clone, Copy)]
struct Wall {
    outward: Vec3,
    reach: f32,
}

impl Flesh {
    /// The flesh within some skin. `frame` lines the walls up with the part.
    pub(super) fn of_skin(skin: &[Vec3], frame: Quat) -> Self {
        let mut flesh = Self::default();
        let steps = [-1.0, 0.0, 1.0];
        let sides = steps.map(|x| steps.map(|y| steps.map(|z| Vec3::new(x, y, z))));
        for side in sides.as_flattened().as_flattened().iter().filter_map(|v| v.try_normalize()) {
            let outward = frame * side;
            let outermost = skin.iter().max_by(|a, b| a.dot(outward).total_cmp(&b.dot(outward)));
            if let Some(&point) = outermost {
                flesh.points.push(point);
                flesh.walls.push(Wall { outward, reach: point.dot(outward) });
            }
        }
        flesh.points.extend(skin.iter().step_by(skin.len() / INNER_POINTS + 1));
        flesh
    }

    /// The flesh that a person would have on a part. `floor` is the height of the soles, if known.
    pub(super) fn supposed(
        joints: &Joints,
        part: Part,
        frame: Quat,
        leg_length: f32,
        floor: Option<f32>,
    ) -> Option<Self> {
        let radius = match part {
            Part::Limb { side, limb: limb @ (Limb::Foot | Limb::Toes) } => {
                let ankle = joints.at(Part::limb(side, Limb::Foot))?;
                let forward = frame * Vec3::Z * leg_length;
                let height = floor.map_or(ANKLE_HEIGHT * leg_length, |floor| ankle.y - floor);
                let under_ankle = ankle - frame * Vec3::Y * height;
                let toes = joints.at(Part::limb(side, Limb::Toes));
                let ball =
                    toes.map_or(BALL, |toes| (toes - ankle).dot(forward) / leg_length.powi(2));
                let ends = if limb == Limb::Foot { [-HEEL, ball] } else { [ball, ball + TOES] };
                let points = ends.iter().map(|&ahead| under_ankle + forward * ahead).collect();
                return Some(Self { points, ..Self::default() });
            }
            Part::Back(_) | Part::HEAD => TRUNK_RADIUS,
            Part::Limb { limb: Limb::Thigh | Limb::Shin, .. } => LEG_RADIUS,
            Part::Limb { .. } => ARM_RADIUS,
            _ => return None,
        };
        Some(Self {
            points: vec![joints.at(part)?],
            radius: radius * leg_length,
            walls: Vec::new(),
        })
    }

    /// The height of the part's lowest point once it has moved; infinite if it has no flesh.
    pub fn lowest(&self, motion: Affine3A) -> f32 {
        let heights = self.points.iter().map(|&point| motion.transform_point3(point).y);
        heights.fold(f32::INFINITY, f32::min) - self.radius
    }

    /// How far inside the part's skin a point is; 0 if it is outside, or if the part has no skin.
    pub fn depth_of(&self, point: Vec3) -> f32 {
        let mut least: Option<f32> = None;
        for wall in &self.walls {
            let depth = wall.reach - point.dot(wall.outward);
            if depth <= 0.0 {
                return 0.0;
            }
            least = Some(least.map_or(depth, |least| least.min(depth)));
        }
        least.unwrap_or(0.0)
    }
}
