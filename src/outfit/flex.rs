//! How each point of a garment answers the hinges near it. It depends on a point's position and
//! weights alone, so a lining, a hem and a button all move with the cloth they lie on.
//!
//! `assets/godot` repeats this in GDScript: change both together.

use glam::{Vec2, Vec3, Vec4};

use super::{Body, Surface};
use crate::geometry::smooth_ramp;
use crate::rig::{Frame, Hinge, Pose, Strut, Weights};

/// A point answers to this many hinges: two of the spine's and a hip, at the most crowded.
pub(crate) const PULLS: usize = 3;
/// A hinge counts when the piece has this much weight at some point on each side of it. A boot
/// with none on the thigh does not fold at the knee.
const MIN_WEIGHT: f32 = 0.1;
/// A bend is felt along this share of the longer bone at the hinge.
const REACH_SHARE: f32 = 0.62;
/// The shortest and longest that reach can be, in metres on a 1.8 m body.
const REACH_BOUNDS: [f32; 2] = [0.17, 0.24];
/// A twist is felt this many times as far.
const TWIST_REACH: f32 = 1.7;
/// Bends and twists are felt in full over this share of their reach.
const FULLY_FELT: f32 = 0.12;
/// A parent this long is a limb, which takes the twist and keeps the bend to itself. Above a
/// shorter one, such as a collarbone, the trunk feels the bend and no twist.
const LIMB_LENGTH: f32 = 0.2;
/// Bends and twists fade between these distances from the bone's line, in reaches. That is past the
/// girth of a trunk.
const GIRTH_FADE: [f32; 2] = [0.9, 1.6];

/// What one hinge does to one point.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Pull {
    /// Which side of the bone the point is on, across the hinge. Its length is how much a bend is
    /// felt at the point.
    pub side: Vec2,
    /// How much a twist is felt, from 0 to 1.
    pub twist: f32,
    /// The hinge's index among the piece's hinges.
    pub hinge: usize,
}

impl Pull {
    fn strength(&self) -> f32 {
        self.side.length() + self.twist
    }
}

/// How one point of a garment answers the hinges near it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct FlexPoint {
    /// The hinges that the point feels most, the strongest first.
    pub pulls: [Pull; PULLS],
    /// The cloth's normal as if it had no detail: the unit direction away from its bones, at rest.
    pub outward: Vec3,
    /// Where the point lies on the default wrinkle maps: the cosine and sine of its angle round the
    /// limb, and how many metres along the limb it is on a 1.8 m body.
    pub chart: Vec3,
}

impl FlexPoint {
    /// Compression, clockwise twist, counter-clockwise twist and billow, each from 0 to 1, given
    /// the [`Flex::turns`] of a pose.
    pub fn channels(&self, turns: &[Vec3]) -> Vec4 {
        let mut press = 0.0;
        let mut twist = 0.0;
        for pull in &self.pulls {
            press += pull.side.dot(turns[pull.hinge].truncate());
            twist += pull.twist * turns[pull.hinge].z;
        }
        Vec4::new(press, twist, -twist, -press).clamp(Vec4::ZERO, Vec4::ONE)
    }
}

/// A piece's hinges, of which there is at least one, and each of its points' answer to them.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Flex {
    pub hinges: Vec<Hinge>,
    pub points: Vec<FlexPoint>,
}

impl Flex {
    /// Finds the hinges that a piece's surface lies across. Returns none if there are none.
    pub fn new(body: &Body, surface: &Surface) -> Option<Self> {
        let frame = Frame::new(body.skeleton(), body.scale());
        let on_struts = |point: usize| {
            let all = surface.weights(point);
            Weights::new(all.iter().filter_map(|(bone, share)| Some((frame.owners[bone]?, share))))
        };
        let weights: Vec<Weights> = (0..surface.point_count()).map(on_struts).collect();
        let spans = spans(body, &frame, &weights);
        if spans.is_empty() {
            return None;
        }
        let point = |(&at, weights): (&Vec3, &Weights)| {
            let away = |(bone, share): (usize, f32)| Some(frame.struts[bone]?.away(at) * share);
            let outward = weights.iter().filter_map(away).sum::<Vec3>().normalize_or_zero();
            let (along, distance) = (at - frame.hub).normalize_and_length();
            let quarter = along.cross(frame.front).normalize_or_zero();
            let round = Vec2::new(outward.dot(quarter.cross(along)), outward.dot(quarter));
            let chart = round.extend(distance / body.scale());
            FlexPoint { pulls: strongest_pulls(&spans, at, weights), outward, chart }
        };
        let points = surface.points().iter().zip(&weights).map(point).collect();
        Some(Self { hinges: spans.iter().map(|span| span.hinge).collect(), points })
    }

    /// How far each hinge is turned in a pose: its bend in X and Y, and its twist in Z.
    pub fn turns(&self, pose: &Pose) -> Vec<Vec3> {
        self.hinges.iter().map(|hinge| hinge.turn(pose)).collect()
    }
}

/// A hinge and the cloth that feels it.
struct Span {
    hinge: Hinge,
    /// The bone below the hinge.
    strut: Strut,
    /// How far from the hinge a bend is felt, in metres.
    reach: f32,
    /// What each bone's cloth feels of this hinge. One thigh does not fold the other.
    feels: Vec<Feels>,
}

#[derive(Clone, Copy)]
struct Feels {
    bend: bool,
    twist: bool,
}

/// The hinges that cloth with these weights lies across: it has weight on both sides of each.
fn spans(body: &Body, frame: &Frame, weights: &[Weights]) -> Vec<Span> {
    let bones = 0..frame.struts.len();
    let mut carries = vec![false; bones.len()];
    for (bone, share) in weights.iter().flat_map(Weights::iter) {
        carries[bone] |= share >= MIN_WEIGHT;
    }
    let span = |bone: usize| {
        let strut = frame.struts[bone]?;
        let parent = strut.parent?;
        let carrying = || bones.clone().filter(|&other| carries[other]);
        let is_crossed = carrying().any(|other| frame.holds(other, parent))
            && carrying().any(|other| frame.holds(bone, other));
        let longer = strut.length.max(frame.struts[parent]?.length);
        let [least, most] = REACH_BOUNDS.map(|bound| bound * body.scale());
        let is_limb = frame.struts[parent]?.length >= LIMB_LENGTH * body.scale();
        let feels = |other| {
            let is_below = frame.holds(bone, other);
            let is_near = is_below || is_limb && other == parent;
            Feels { bend: is_near || !is_limb && frame.holds(other, bone), twist: is_near }
        };
        is_crossed.then(|| Span {
            hinge: Hinge::new(body.skeleton(), bone, parent, strut.axis),
            strut,
            reach: (REACH_SHARE * longer).clamp(least, most),
            feels: bones.clone().map(feels).collect(),
        })
    };
    bones.clone().filter_map(span).collect()
}

/// The [`PULLS`] hinges that a point feels most, given its position at rest and its weights.
fn strongest_pulls(spans: &[Span], at: Vec3, weights: &Weights) -> [Pull; PULLS] {
    let pull = |(hinge, span): (usize, &Span)| {
        let local = span.hinge.hinge_from_world * (at - span.strut.head) / span.reach;
        let felt = |is_felt: fn(Feels) -> bool, reaches: f32| {
            let feeling = weights.iter().filter(|&(bone, _)| is_felt(span.feels[bone]));
            let share: f32 = feeling.map(|(_, weight)| weight).sum();
            let near = smooth_ramp(GIRTH_FADE, local.truncate().length());
            share * near * smooth_ramp([FULLY_FELT, 1.0], local.z.abs() / reaches)
        };
        let bend = felt(|feels| feels.bend, 1.0);
        let twist = felt(|feels| feels.twist, TWIST_REACH);
        Pull { side: local.truncate().normalize_or_zero() * bend, twist, hinge }
    };
    let mut pulls: Vec<Pull> = spans.iter().enumerate().map(pull).collect();
    pulls.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
    // Each is weakened by the strongest one left out, so that none drops out with a jump.
    let left_out = pulls.get(PULLS).map_or(0.0, Pull::strength);
    std::array::from_fn(|rank| match pulls.get(rank).filter(|pull| pull.strength() > left_out) {
        Some(pull) => {
            let kept = 1.0 - (left_out / pull.strength()).powi(4);
            Pull { side: pull.side * kept, twist: pull.twist * kept, ..*pull }
        }
        None => Pull::default(),
    })
}
