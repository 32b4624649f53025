//! What hair does to a head's ears: short hair lets them through, and long hair covers or hides
//! them.

use glam::Vec3;

use super::{Body, MM, Mask, MaskPoint, Surface};
use crate::geometry::Bounds;

/// On a standard head, hair counts as over an ear within this distance in front of or behind its
/// lobe, and as above the ear from this height over the middle of the head.
const EAR_REACH: f32 = 20.0 * MM;

/// The dresser pulls a mask back from its edge, so an ear's is padded by this many rings of points
/// that it then gives back.
const EAR_MASK_PADDING: usize = 6;

/// Whether hair comes from above an ear to below its lobe.
pub(crate) fn is_long_hair(body: &Body, hair: &Surface) -> bool {
    let Ok(survey) = body.survey() else { return false };
    let head_from_world = survey.world_from_head.inverse();
    let in_head_space = |at: &Vec3| head_from_world.transform_point3(*at);
    let points = body.surface().points().iter().zip(&survey.is_ear);
    let ears: Vec<Vec3> =
        points.filter(|&(_, &is_ear)| is_ear).map(|(at, _)| in_head_space(at)).collect();
    let Some(&lobe) = ears.iter().min_by(|a, b| a.y.total_cmp(&b.y)) else { return false };
    let reach = EAR_REACH * survey.size;
    let at_ear = |at: &Vec3| (at.z - lobe.z).abs() < reach;
    let column = Bounds::of(hair.points().iter().map(in_head_space).filter(at_ear));
    column.min.y < lobe.y && column.max.y > reach
}

/// The mask with which long hair hides ears too long for it to cover.
pub(super) fn ear_mask(body: &Body, hair: &Surface) -> Option<Mask> {
    let survey =
        body.survey().ok().filter(|survey| survey.has_long_ears && is_long_hair(body, hair))?;
    let skin = body.surface();

    // Shrinking all that is not ear grows the ears by the padding.
    let mut clear: Vec<bool> = survey.is_ear.iter().map(|is_ear| !is_ear).collect();
    for _ in 0..EAR_MASK_PADDING {
        clear = skin.graph().shrunk(&clear);
    }
    let positions = body.mask_positions(skin);
    let listed = |counts: &dyn Fn(usize) -> bool| {
        let points = (0..clear.len()).filter(|&point| !clear[point] && counts(point));
        points.map(|point| MaskPoint::at(positions[point])).collect()
    };
    Some(Mask {
        body_hash: body.hash().to_owned(),
        body_points: skin.point_count(),
        covers: listed(&|_| true),
        keeps: listed(&|point| !survey.is_ear[point]),
        ..Mask::default()
    })
}
