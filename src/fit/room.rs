//! Giving a brought garment more room or less: all over, at the joints, or where it floats.

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::affix::anchor;
use super::field::Field;
use super::membrane::{MIN_TRUST, Membrane};
use super::rebase::rebased;
use super::working_piece::{WorkingPiece, displace};
use crate::Result;
use crate::geometry::smooth_ramp;
use crate::outfit::{Body, MM, Model, Piece};

/// Cloth that is taken in is left this far off the skin, which is a recipe's usual ease.
const TAKEN_IN_GAP: f32 = 6.0 * MM;
/// No cloth is drawn nearer to the skin than this, whatever is asked.
const MIN_GAP: f32 = 2.0 * MM;
/// A point holds back this many of its heaviest nodes, which between them carry most of it.
const HELD_NODES: usize = 3;
/// Cloth floats if it is within the first distance of the skin. By the second it is meant to stand off, as a
/// hood or a flared hem is.
const FLOATING_DISTANCES: [f32; 2] = [60.0 * MM, 110.0 * MM];
/// Cloth lies along the skin where the cosine between their normals is above the first value. Below the second
/// it bridges a hollow, as a skirt does between the legs, and only goes with the cloth round it.
const LYING_COSINES: [f32; 2] = [0.95, 0.7];
/// The room that the outside of a bend gets with `wedge` at 1.
const WEDGE_ROOM: f32 = 25.0 * MM;
/// That room is whole within the first distance of a joint, about a limb's radius, and gone by the second.
const WEDGE_DISTANCES: [f32; 2] = [60.0 * MM, 190.0 * MM];
/// How strongly the movement is evened out. It is enough to keep folds from being ironed flat.
const EVENING_PULL: f32 = 1.0;

/// The room to add to a garment.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Room {
    /// Millimetres on a 1.8 m body, all over. Less than 0 draws the cloth in.
    pub ease_mm: f32,
    /// From 0 to 1: how much more there is outside each bend.
    pub wedge: f32,
    /// Whether cloth that floats is first drawn in to the skin.
    pub takes_in: bool,
}

/// The skin that one point of a garment lies over.
struct Beneath {
    normal: Vec3,
    /// How far the point is outside the skin, in metres.
    gap: f32,
}

/// A garment's model with its room changed. Straps and linings move with the cloth that they lie on.
pub(crate) fn with_room(body: &Body, piece: &Piece, room: Room) -> Result<Model> {
    let scale = body.scale();
    let mut working = WorkingPiece::new(body, 0, piece)?;
    let cloth = working.surface();
    let beneath = |point: usize| {
        let hit = anchor(body, cloth, point)?;
        let normal = body.surface().normal_at(&hit);
        Some(Beneath { normal, gap: (cloth.points()[point] - hit.position).dot(normal) })
    };
    let beneath: Option<Vec<Beneath>> =
        (0..cloth.point_count()).into_par_iter().map(beneath).collect();
    let beneath = beneath.ok_or_else(|| body.model().error("has no skin"))?;
    let field = Field::new(cloth, beneath.iter().map(|skin| skin.normal).collect(), scale, None);

    // Work out how far each node goes, and even that out along with its direction.
    let bends = outsides_of_bends(body);
    let wanted = |(skin, at): (&Beneath, &Vec3)| {
        let at_bend = |&(joint, outside): &(Vec3, Vec3)| {
            smooth_ramp(WEDGE_DISTANCES, at.distance(joint) / scale) * skin.normal.dot(outside)
        };
        let wedge = room.wedge * WEDGE_ROOM * bends.iter().map(at_bend).fold(0.0, f32::max);
        let floating = smooth_ramp(FLOATING_DISTANCES, skin.gap / scale) * f32::from(room.takes_in);
        let slack = floating * (skin.gap - TAKEN_IN_GAP * scale).max(0.0);
        Vec3A::from(skin.normal) * ((room.ease_mm * MM + wedge) * scale - slack)
    };
    let trust_of = |(skin, normal): (&Beneath, &Vec3)| {
        smooth_ramp(LYING_COSINES, skin.normal.dot(*normal).abs()).max(MIN_TRUST)
    };
    let trust: Vec<f32> = beneath.iter().zip(cloth.normals()).map(trust_of).collect();
    let mut nodes = Membrane::new(&field, &trust, EVENING_PULL)
        .at_nodes(beneath.iter().zip(cloth.points()).map(wanted));

    // A node stops when the innermost of its points reaches the skin.
    for (point, skin) in beneath.iter().enumerate() {
        let spare = (skin.gap - MIN_GAP * scale).max(0.0);
        for (node, _) in field.shares(point).take(HELD_NODES) {
            let inward = -nodes[node].dot(skin.normal.into());
            if inward > spare {
                nodes[node] *= spare / inward;
            }
        }
    }
    working.moves = (0..beneath.len()).map(|point| field.movement(&nodes, point)).collect();
    Ok(working.model(body))
}

/// The joints that bend far, each with the direction in which the outside of its bend faces.
fn outsides_of_bends(body: &Body) -> Vec<(Vec3, Vec3)> {
    let Ok(humanoid) = body.humanoid() else { return Vec::new() };
    let back = -humanoid.forward;
    let bends = humanoid.sides.iter().flat_map(|side| {
        [(side.upper_arm, back), (side.forearm, back), (side.thigh, back), (side.shin, -back)]
    });
    bends.map(|(bone, outside)| (body.skeleton().rest().position(bone), outside)).collect()
}

/// A `fitted` piece that is moved as its unfitted self was, from `before` to `after`. Returns none if the
/// three do not have the same vertices.
pub(crate) fn reshaped_alike(
    body: &Body,
    fitted: &Piece,
    [before, after]: [&Piece; 2],
) -> Result<Option<Piece>> {
    let counts =
        |piece: &Piece| Vec::from_iter(piece.meshes().iter().map(|mesh| mesh.positions.len()));
    if counts(fitted) != counts(before) || counts(before) != counts(after) {
        return Ok(None);
    }
    let rest = body.skeleton().rest();
    let mut model = rebased(body, fitted)?;
    for ((mesh, before), after) in model.meshes.iter_mut().zip(before.meshes()).zip(after.meshes())
    {
        let pairs = after.skinned(rest).into_iter().zip(before.skinned(rest));
        displace(mesh, &Vec::from_iter(pairs.map(|(after, before)| after - before)));
    }
    Piece::new(body, model).map(Some)
}
