//! One head's skin as distances, with room for how it moves on the bone that hair rides.

use glam::{Affine3A, Quat, Vec2, Vec3};

use super::dome::Dome;
use super::survey::{MAX_RAY_RADII, STANDARD_RADIUS, Survey};
use crate::geometry::Hit;
use crate::outfit::{Body, MM};

/// Degrees that a head nods, turns and tilts on its neck, each way.
const HEAD_RANGE: [(Vec3, f32); 3] = [(Vec3::X, 40.0), (Vec3::Y, 50.0), (Vec3::Z, 25.0)];

/// Skin that moves further than this on the head is neck, and hair does not try to allow for it.
const MAX_SWAY: f32 = 14.0 * MM;

/// One head's skin as four tables of distances.
pub(super) struct Skull {
    /// The skin at rest, without the ears.
    pub still: Dome,
    /// The lowest that skin sinks as the head turns.
    pub inner: Dome,
    /// The highest that skin rises as the head turns.
    pub outer: Dome,
    /// `outer`, with the ears that hair can cover.
    pub eared: Dome,
}

impl Skull {
    /// Measures a head as seen from the origin of `world_from_head`, which may be another head's.
    pub fn new(body: &Body, survey: &Survey, head_bone: usize, world_from_head: Affine3A) -> Self {
        let skin = body.surface();
        let centre = Vec3::from(world_from_head.translation);
        let reach = MAX_RAY_RADII * STANDARD_RADIUS * survey.size;
        let corners = |face: usize| skin.triangles()[face].map(|point| point as usize);
        let all = |flags: &[bool], face: usize| corners(face).iter().all(|&point| flags[point]);
        let own_from_world = survey.world_from_head.inverse();

        // A ray out finds the first skin, and a ray back in finds the last, such as a nose's tip.
        let outermost = |out: Vec3, with_ears: bool| -> Option<Hit> {
            let out = world_from_head.transform_vector3(out);
            let mut first = skin.bvh().ray(centre, out, reach)?;
            if all(&survey.is_ear, first.face) {
                let own = own_from_world.transform_point3(first.position);
                first.distance -= (own.length() - survey.planed.distance(own)).max(0.0);
            }
            let counts =
                |face| all(&survey.is_head, face) && (with_ears || !all(&survey.is_ear, face));
            let last =
                skin.bvh().ray_where(centre + out * reach, -out, reach - first.distance, counts);
            Some(last.map_or(first, |hit| Hit { distance: reach - hit.distance, ..hit }))
        };

        // `share` picks which of a point's fall and rise is added to its distance.
        let sways = sways(body, survey, head_bone);
        let dome = |with_ears: bool, share: Vec2| {
            let swayed = |hit: Hit| {
                let sway = Vec3::from(corners(hit.face).map(|point| sways[point].dot(share)));
                hit.distance + sway.dot(hit.barycentric)
            };
            // A ray between the lips finds the back of the mouth, so dips one row wide are filled.
            Dome::new(|out| outermost(out, with_ears).map_or(reach, swayed))
                .spread([0, 1], u32::max)
                .spread([0, 1], u32::min)
        };
        Self {
            still: dome(false, Vec2::ZERO),
            inner: dome(false, Vec2::X),
            outer: dome(false, Vec2::Y),
            eared: dome(!survey.has_long_ears, Vec2::Y),
        }
    }
}

/// How far each skin point falls (in X) and rises (in Y), as seen from the head's bone, while the
/// head turns. A nape or a jaw that is partly weighted to the neck does both.
fn sways(body: &Body, survey: &Survey, head_bone: usize) -> Vec<Vec2> {
    let skin = body.surface();
    let skeleton = body.skeleton();
    let at_rest = skeleton.rest().world_from_bone[head_bone];
    let limit = MAX_SWAY * survey.size;
    let mut sways = vec![Vec2::ZERO; skin.point_count()];
    for (axis, degrees) in
        HEAD_RANGE.into_iter().flat_map(|(axis, limit)| [(axis, limit), (axis, -limit)])
    {
        let axis = (at_rest.inverse() * survey.world_from_head).transform_vector3(axis).normalize();
        let mut pose = skeleton.rest().clone();
        pose.local[head_bone].rotation *= Quat::from_axis_angle(axis, degrees.to_radians());
        skeleton.resolve(&mut pose);
        let turned_back = at_rest * pose.world_from_bone[head_bone].inverse();
        for (point, posed) in skin.skinned(&pose).into_iter().enumerate() {
            let moved = turned_back.transform_point3(posed) - skin.points()[point];
            let rise = moved.dot(skin.normals()[point]).clamp(-limit, limit);
            sways[point] = Vec2::new(sways[point].x.min(rise), sways[point].y.max(rise));
        }
    }
    sways
}
