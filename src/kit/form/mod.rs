//! The dress form: a body measured once, for every piece that is grown on it.

mod limbs;
mod path;
mod trunk;
mod under_surface;
mod zones;

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::Result;
use crate::geometry::corners;
use crate::outfit::{Body, MM, Piece};
use crate::rig::Humanoid;
pub(crate) use path::{BodyPath, Landmark, PathFrame};
pub(crate) use under_surface::{Layer, Sample, UnderSurface};
pub(crate) use zones::Zones;

/// The half width taken for a part of the body that no ray finds.
const UNMEASURED: f32 = 40.0 * MM;

/// A humanoid body with its skin sorted into zones, which rays can then measure.
#[derive(Debug)]
pub(crate) struct MeasuredBody {
    pub body: Arc<Body>,
    pub humanoid: Humanoid,
    pub skin: UnderSurface,
    /// One of a recipe's millimetres on this body, in metres.
    pub mm: f32,
    /// Balls that fill the tail. Empty if the body has none.
    pub tail: Vec<Ball>,
    /// For the left hand and the right, each digit's chain of bones.
    digits: [Vec<Vec<usize>>; 2],
}

/// A round stand-in for a bit of a tail or an ear.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ball {
    pub centre: Vec3,
    pub radius: f32,
}

/// The paths on one side of the body.
#[derive(Debug)]
pub(crate) struct Limbs {
    pub arm: BodyPath,
    pub fingers: Vec<BodyPath>,
    pub grip: BodyPath,
    pub leg: BodyPath,
    pub sole: BodyPath,
}

/// A measured body, and every path through it that a part can be grown along.
#[derive(Debug)]
pub(crate) struct DressForm {
    pub measured: MeasuredBody,
    pub trunk: BodyPath,
    pub head: BodyPath,
    /// Left, then right.
    pub sides: [Limbs; 2],
}

impl DressForm {
    /// Fails, naming the missing bone, if the body is no humanoid.
    pub fn new(body: Arc<Body>) -> Result<Self> {
        let mut measured = MeasuredBody::new(body)?;
        let sides = [0, 1].map(|side| measured.limbs(side));
        let trunk = measured.trunk(&sides);
        let head = measured.head();
        measured.mark_ears(&head);
        Ok(Self { trunk, head, sides, measured })
    }
}

impl MeasuredBody {
    fn new(body: Arc<Body>) -> Result<Self> {
        let humanoid = body.humanoid()?.clone();
        let surface = body.surface();
        let (zones, digits) = zones::zone_bones(&body, &humanoid);
        let hips = body.skeleton().rest().position(humanoid.hips);
        // The sign of the skin's volume tells whether its faces are wound inside out.
        let volume = |&face| {
            let [a, b, c] = corners(surface.points(), face).map(|corner| corner - hips);
            a.dot(b.cross(c))
        };
        let outward = surface.triangles().iter().map(volume).sum::<f32>().signum();
        let sample = |point: usize| {
            let normal = surface.normals()[point] * outward;
            Sample::new(surface.points()[point], normal, zones[surface.main_bone(point)])
        };
        let points = (0..surface.point_count()).map(sample).collect();
        let skin = UnderSurface::new(surface, points, outward, body.scale());
        let tail = tail_balls(&body, &zones);
        Ok(Self { mm: MM * body.scale(), body, humanoid, skin, tail, digits })
    }

    /// Prepares a piece for growing another over it. A piece's own normals turn every way at hems
    /// and collars, so each of its points takes the normal of the nearest skin.
    pub fn under_surface_of(&self, piece: &Piece) -> UnderSurface {
        let sample = |&at: &Vec3| match self.nearest_skin(at) {
            Some(skin) => Sample { at, between: [at; 3], stand_off: at.distance(skin.at), ..skin },
            None => Sample::new(at, Vec3::Y, Zones::default()),
        };
        let points = piece.surface().points().iter().map(sample).collect();
        UnderSurface::new(piece.surface(), points, 1.0, self.body.scale())
    }

    /// The place on the skin nearest a position.
    pub fn nearest_skin(&self, to: Vec3) -> Option<Sample> {
        let surface = self.body.surface();
        let hit = surface.bvh().closest(to, f32::INFINITY)?;
        Some(Sample { at: hit.position, ..self.skin.samples[surface.point_at(&hit)] })
    }

    /// Where a bone's head is in the world at rest.
    pub fn joint(&self, bone: usize) -> Vec3 {
        self.body.skeleton().rest().position(bone)
    }

    /// The same place on the body's other side.
    pub fn mirrored(&self, point: Vec3) -> Vec3 {
        point - 2.0 * self.off_centre(point) * self.humanoid.left
    }

    /// How far to the body's left a point is.
    pub fn off_centre(&self, point: Vec3) -> f32 {
        let [left, right] = self.humanoid.sides.map(|side| self.joint(side.thigh));
        (point - left.midpoint(right)).dot(self.humanoid.left)
    }

    /// How far a ray from inside the body goes before it leaves these zones.
    pub fn depth(&self, zones: Zones, from: Vec3, toward: Vec3) -> Option<f32> {
        self.skin.exit(self.body.surface(), zones, from, toward).map(|hit| hit.distance)
    }

    /// The positions of the skin's samples in any of these zones.
    pub fn points_in(&self, zones: Zones) -> impl Iterator<Item = Vec3> + Clone + '_ {
        self.skin.samples.iter().filter(move |sample| sample.zones.meets(zones)).map(|s| s.at)
    }

    /// A landmark near `centre`, moved to the middle of the body's cross-section there and sized to
    /// that section. Each of the four directions takes the median of three rays, so that one ray
    /// down an ear or a tail does not count.
    fn measure_landmark(
        &self,
        path: &BodyPath,
        name: &'static str,
        centre: Vec3,
        axis: Vec3,
    ) -> Landmark {
        const FAN: [f32; 3] = [-22.0, 0.0, 22.0];
        let mut landmark = Landmark { name, centre, axis, half: Vec2::ONE };
        // The second round measures from the middle that the first one found.
        for _ in 0..2 {
            let frame = PathFrame { half: Vec2::ONE, ..path.frame_of(landmark) };
            let [ahead, aside, behind, other] = [0.0, 90.0, 180.0, 270.0].map(|degrees| {
                let depth =
                    |off: &f32| self.depth(path.zones, frame.centre, frame.spoke(degrees + off));
                let mut depths: Vec<f32> = FAN.iter().filter_map(depth).collect();
                depths.sort_by(f32::total_cmp);
                depths.get(depths.len().saturating_sub(1) / 2).copied()
            });
            // From the depths in two opposite directions: how far off the middle is, and the half
            // width.
            let section = |a: Option<f32>, b: Option<f32>| match (a, b) {
                (Some(a), Some(b)) => ((a - b) / 2.0, (a + b) / 2.0),
                _ => (0.0, a.or(b).unwrap_or(UNMEASURED * self.body.scale())),
            };
            let (on, deep) = section(ahead, behind);
            let (over, wide) = section(aside, other);
            landmark.centre += frame.middle * on + frame.quarter * over;
            landmark.half = Vec2::new(deep, wide).max(Vec2::splat(self.mm));
        }
        landmark
    }
}

/// Balls along the bones of the tail, each as large as fits inside the skin. `zones` is each
/// bone's.
fn tail_balls(body: &Body, zones: &[Zones]) -> Vec<Ball> {
    const BALLS_TO_A_BONE: usize = 12;
    let skeleton = body.skeleton();
    let in_tail = |bone: &usize| zones[*bone] == Zones::TAIL;
    let bones = (0..zones.len()).filter(in_tail).filter_map(|bone| {
        let parent = skeleton.bones()[bone].parent?;
        Some([parent, bone].map(|end| skeleton.rest().position(end)))
    });
    let ball = |centre: Vec3| {
        let radius = body.surface().bvh().closest(centre, f32::MAX)?.distance;
        Some(Ball { centre, radius })
    };
    let shares = || (1..=BALLS_TO_A_BONE).map(|step| step as f32 / BALLS_TO_A_BONE as f32);
    bones
        .flat_map(|[from, to]| shares().map(move |share| from.lerp(to, share)))
        .filter_map(ball)
        .collect()
}

/// The unit direction from one place to another, or up if the two coincide.
fn heading(from: Vec3, to: Vec3) -> Vec3 {
    (to - from).normalize_or(Vec3::Y)
}

/// The direction halfway between two.
fn bisect(a: Vec3, b: Vec3) -> Vec3 {
    (a + b).normalize_or(a)
}

/// How far the points reach from a place in one direction.
fn reach(points: impl Iterator<Item = Vec3>, from: Vec3, toward: Vec3) -> f32 {
    points.map(|point| (point - from).dot(toward)).fold(0.0, f32::max)
}
