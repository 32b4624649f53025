//! The places on a head that hair is laid out by, found from its shape.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Affine3A, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::dome::{Dome, angles, direction};
use super::survey::Survey;
use crate::outfit::{Body, MM};

/// A named place on a head. Those on the ear and the jaw are the left side's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Landmark {
    /// Where hair starts, in the middle of the forehead.
    Hairline,
    /// The whorl, behind the top of the head.
    Crown,
    /// Where hair ends at the back.
    Nape,
    /// The top of the ear's root.
    Ear,
    /// The bottom of the ear's root.
    Earlobe,
    /// Between the eyebrows.
    Brow,
    /// Where the nose meets the upper lip.
    Nose,
    /// Where the lips part.
    Mouth,
    /// The tip of the chin.
    Chin,
    /// The corner of the jaw.
    Jaw,
}

impl Landmark {
    /// How many landmarks there are. A scalp holds them all.
    pub(super) const COUNT: usize = 10;
}

/// A position for each landmark, or for some.
pub type Landmarks = BTreeMap<Landmark, Vec3>;

/// The spacing of the samples down the face's profile.
const PROFILE_STEP: f32 = 1.0 * MM;

/// Where a face can have its brow and the base of its nose, as shares of the way from the top of
/// the head to the chin. A head with them elsewhere has no face, as a mannequin has none.
const BROW_BETWEEN: Range<f32> = 0.26..0.54;
const NOSE_BETWEEN: Range<f32> = 0.55..0.84;

/// Where such a head is taken to have its brow, nose and mouth.
const USUAL_FACE: [f32; 3] = [0.38, 0.7, 0.81];

/// A chin curves under within this distance. What hangs lower and further back is a double chin.
const MAX_CHIN_DEPTH: f32 = 20.0 * MM;

/// Only the part of an ear within this distance of the skull says where the ear sits: its tip may
/// be anywhere.
const EAR_ROOT_HEIGHT: f32 = 12.0 * MM;
/// The yaw, in degrees, at which a head with no ears is taken to have them.
const USUAL_EAR_YAW: f32 = 98.0;

/// Every landmark, in the space that `skull` was measured in.
pub(super) fn find(
    body: &Body,
    survey: &Survey,
    skull: &Dome,
    world_from_head: Affine3A,
) -> Landmarks {
    let survey = &Survey { world_from_head, ..survey.clone() };
    let points = survey.points(body);
    let [brow, nose, mouth, chin] = face(body, survey, &points, skull);
    let on_skull = |yaw: f32, pitch: f32| skull.point(direction(Vec2::new(yaw, pitch)));

    // The ear's root gives a yaw, and the pitches of its top and its lobe.
    let is_root =
        |at: &Vec3| at.x > 0.0 && at.length() - skull.distance(*at) < EAR_ROOT_HEIGHT * survey.size;
    let ear = points.iter().zip(&survey.is_ear).filter(|&(_, &is_ear)| is_ear).map(|(&at, _)| at);
    let root: Vec<Vec2> = ear.filter(is_root).map(angles).collect();
    let (yaw, top, lobe) = if root.is_empty() {
        (USUAL_EAR_YAW, angles(brow).y - 4.0, angles(nose).y)
    } else {
        let pitches = || root.iter().map(|angles| angles.y);
        let yaw = root.iter().map(|angles| angles.x).sum::<f32>() / root.len() as f32;
        (yaw, pitches().fold(f32::MIN, f32::max), pitches().fold(f32::MAX, f32::min))
    };

    // The other landmarks lie on the skull, at the angles from those that are usual in a person.
    let brow_pitch = angles(brow).y;
    Landmarks::from([
        (Landmark::Hairline, on_skull(0.0, brow_pitch + (90.0 - brow_pitch) / 3.0)),
        (Landmark::Crown, on_skull(180.0, 60.0)),
        (Landmark::Nape, on_skull(180.0, angles(nose).y)),
        (Landmark::Ear, on_skull(yaw, top)),
        (Landmark::Earlobe, on_skull(yaw, lobe)),
        (Landmark::Brow, brow),
        (Landmark::Nose, nose),
        (Landmark::Mouth, mouth),
        (Landmark::Chin, chin),
        (Landmark::Jaw, on_skull(yaw - 15.0, angles(chin).y.min(lobe - 8.0))),
    ])
}

/// The brow, nose, mouth and chin, from the outline of the face as seen from the side.
fn face(body: &Body, survey: &Survey, points: &[Vec3], skull: &Dome) -> [Vec3; 4] {
    let skin = body.surface();
    let step = PROFILE_STEP * survey.size;
    let head =
        || points.iter().zip(&survey.is_head).filter(|&(_, &is_head)| is_head).map(|(&at, _)| at);

    // The tip of the nose and the chin are the head's furthest points, forward and downward.
    let furthest = |toward: Vec3| {
        let most =
            head().filter(|at| at.y < 0.0).max_by(|a, b| a.dot(toward).total_cmp(&b.dot(toward)));
        most.unwrap_or_else(|| skull.point(toward)).with_x(0.0)
    };
    let tip = furthest(Vec3::new(0.0, 0.15, 1.0));
    let lowest = furthest(Vec3::new(0.0, -1.0, 0.7));
    let foremost = furthest(Vec3::new(0.0, -1.0, 1.2));
    let is_double = foremost.z - lowest.z > MAX_CHIN_DEPTH * survey.size;
    let chin = if is_double { foremost } else { lowest };

    // The profile is the face's midline, found at any height by a ray from in front.
    let ahead = tip.z * 2.0;
    let profile = |y: f32| {
        let from = survey.world_from_head.transform_point3(Vec3::new(0.0, y, ahead));
        let hit =
            skin.bvh().ray(from, survey.world_from_head.transform_vector3(Vec3::NEG_Z), ahead);
        Vec3::new(0.0, y, hit.map_or(0.0, |hit| ahead - hit.distance))
    };
    // The sample between two heights that scores most.
    let best = |from: f32, to: f32, score: &dyn Fn(Vec3) -> f32| {
        let count = ((to - from).abs() / step).clamp(1.0, 500.0) as usize;
        let samples = (0..=count).map(|i| profile(from + (to - from) * i as f32 / count as f32));
        samples.max_by(|a, b| score(*a).total_cmp(&score(*b))).unwrap_or(tip)
    };
    let between = |from: Vec3, share: f32| from.y + (chin.y - from.y) * share;

    // The nose ends in the corner furthest behind a line from its tip to the upper lip.
    let lip = profile(between(tip, 0.33));
    let nose = best(tip.y, lip.y, &|at| (lip - tip).cross(at - tip).x);

    // The mouth is the deepest notch in the profile between the nose and the chin.
    let notch = |at: Vec3| profile(at.y + 4.0 * step).z.min(profile(at.y - 4.0 * step).z) - at.z;
    let mouth = best(between(nose, 0.18), between(nose, 0.48), &notch);
    let mouth = mouth.with_z(mouth.z + notch(mouth).max(0.0));
    // The brow is a little over the dip at the top of the nose.
    let bridge = best(tip.y, tip.y + (tip.y - chin.y) * 0.7, &|at| -at.z);
    let brow = profile(bridge.y + 18.0 * step);

    // A head whose features came out in unlikely places has no face, and gets the usual one.
    let top = skull.distance(Vec3::Y);
    let down = |at: Vec3| (top - at.y) / (top - chin.y);
    if BROW_BETWEEN.contains(&down(brow)) && NOSE_BETWEEN.contains(&down(nose)) {
        return [brow, nose, mouth, chin];
    }
    let [brow, nose, mouth] = USUAL_FACE.map(|share| profile(top + (chin.y - top) * share));
    [brow, nose, mouth, chin]
}
