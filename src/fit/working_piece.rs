//! A piece while it is being fitted: where it started, and its points' movement and weights.

use glam::{Quat, Vec3};

use super::rebase::{rebased, skin};
use crate::Result;
use crate::geometry::{PointGrid, area_normal, corners, point_normals};
use crate::outfit::{Body, MM, Mesh, Model, Piece, Surface, Wear, pinned_share};
use crate::rig::Weights;

/// A piece's own skin, such as the hand at a cuff, follows the cloth this near to it.
const OWN_SKIN_FOLLOWS: f32 = 30.0 * MM;

/// A normal is only turned with the surface if the cosine of that turn is above this. Where the
/// faces round a vertex all but cancel, their sum says nothing of how it turned.
const MIN_TURN_COSINE: f32 = 0.5;

/// A piece while it is being fitted. Points are welded, so a seam's vertices share their movement
/// and weights and cannot part.
#[derive(Debug, Clone)]
pub(super) struct WorkingPiece {
    /// The piece's index in the outfit.
    pub index: usize,
    /// The piece before it moved, with its model in the body's world at rest.
    pub start: Piece,
    pub wear: Wear,
    /// How far each point has moved from `start`.
    pub moves: Vec<Vec3>,
    /// Each point's weights, over the bones of `start`'s model.
    pub weights: Vec<Weights>,
    /// The weights that its artist gave it, which spoiling is measured from. For a piece that came with
    /// none they are the first that it was given.
    pub authored_weights: Vec<Weights>,
    /// Whether each point is pinned or in a rigid part, so that its weights must stay as they are.
    pub is_stiff: Vec<bool>,
    /// How firmly each point is pinned, from 0 to 1.
    pub pinned: Vec<f32>,
}

impl WorkingPiece {
    pub fn new(body: &Body, index: usize, piece: &Piece) -> Result<Self> {
        Self::of_rebased(body, index, rebased(body, piece)?)
    }

    /// A working piece, as yet unmoved, from a model that is already [`rebased`].
    pub fn of_rebased(body: &Body, index: usize, model: Model) -> Result<Self> {
        let start = Piece::new(body, model)?;
        let count = start.surface().point_count();
        let mut weights = vec![Weights::default(); count];

        // Going backward leaves each point with its first vertex's weights.
        for WornVertex { mesh, vertex, point } in vertices(&start).rev() {
            weights[point] = start.model().meshes[mesh].skin.bone_weights(vertex).four();
        }
        let pinned = start.surface().points().iter().map(|&at| pinned_share(&start.wear.pins, at));
        let pinned: Vec<f32> = pinned.collect();
        Ok(Self {
            index,
            wear: start.wear.clone(),
            start,
            moves: vec![Vec3::ZERO; count],
            authored_weights: weights.clone(),
            weights,
            is_stiff: pinned.iter().map(|&share| share == 1.0).collect(),
            pinned,
        })
    }

    /// Gives each point its artist's weights back, as far as it is pinned.
    pub fn restore_pinned_weights(&mut self) {
        for (point, &share) in self.pinned.iter().enumerate().filter(|&(_, &share)| share > 0.0) {
            let shares =
                [(&self.authored_weights[point], share), (&self.weights[point], 1.0 - share)];
            self.weights[point] = Weights::mix(shares).four();
        }
    }

    /// For each bone of the model, its index in the poses of the body that wears the piece.
    pub fn pose_indices(&self, body: &Body) -> Vec<usize> {
        let bones = self.start.model().skeleton.bones();
        let body_bones = body.skeleton().bones().len();
        match body.full_rig() {
            Some(rig) => rig.indices_of(bones.get(body_bones..).unwrap_or_default()),
            None => (0..body_bones).collect(),
        }
    }

    /// The welded points and triangles, before any movement.
    pub fn surface(&self) -> &Surface {
        self.start.surface()
    }

    /// Whether the piece rides bones, and so has no weights to change.
    pub fn is_rigid(&self) -> bool {
        self.start.model().meshes.iter().all(|mesh| mesh.rides.is_some())
    }

    /// Whether one point's weights may be changed: it is in no rigid part, and follows none of the piece's own bones.
    pub fn may_reweigh_point(&self, body: &Body, point: usize) -> bool {
        let body_bones = body.skeleton().bones().len();
        !self.is_stiff[point] && self.weights[point].iter().all(|(bone, _)| bone < body_bones)
    }

    /// Whether any of its weights are no longer its artist's.
    pub fn is_reweighed(&self) -> bool {
        self.weights != self.authored_weights
    }

    /// Where the points are now.
    pub fn points(&self) -> Vec<Vec3> {
        self.surface().points().iter().zip(&self.moves).map(|(&at, &by)| at + by).collect()
    }

    /// The triangles that face the other way from how they started.
    pub fn flipped(&self) -> Vec<usize> {
        let surface = self.surface();
        let now = self.points();
        let is_flipped = |&face: &usize| {
            let normal = |points| area_normal(corners(points, surface.triangles()[face]));
            normal(surface.points()).dot(normal(&now)) < 0.0
        };
        (0..surface.triangles().len()).filter(is_flipped).collect()
    }

    /// The piece as it would be written now, bound to the body.
    pub fn piece(&self, body: &Body) -> Result<Piece> {
        Piece::new(body, self.model(body))
    }

    /// The model as it would be written now.
    pub fn model(&self, body: &Body) -> Model {
        let mut model = self.unmoved_model();
        for (mesh, moves) in model.meshes.iter_mut().zip(self.vertex_moves(body)) {
            displace(mesh, &moves);
        }
        model
    }

    /// The model with its new weights, but where it started.
    pub fn unmoved_model(&self) -> Model {
        let mut model = Model::clone(self.start.model());
        model.wear = self.wear.clone();
        for (index, mesh) in model.meshes.iter_mut().enumerate().filter(|(_, mesh)| mesh.is_skinned)
        {
            let points = self.surface().points_of_mesh(index);
            let weights_of = |vertex: usize| match points.get(vertex) {
                Some(&point) => self.weights[point as usize].clone(),
                None => mesh.skin.bone_weights(vertex).four(),
            };
            let weights: Vec<Weights> = (0..mesh.positions.len()).map(weights_of).collect();
            skin(mesh, &model.skeleton, &weights);
        }
        model
    }

    /// For each mesh, each vertex's movement. A mesh that is the piece's own skin has no points,
    /// and follows the nearest cloth.
    pub fn vertex_moves(&self, body: &Body) -> Vec<Vec<Vec3>> {
        let surface = self.surface();
        let reach = OWN_SKIN_FOLLOWS * body.scale();
        let of_mesh = |(index, mesh): (usize, &Mesh)| match surface.points_of_mesh(index) {
            [] => {
                let cloth = PointGrid::new(reach, surface.points());
                let follow = |&vertex: &Vec3| {
                    let point = cloth.nearest(vertex)? as usize;
                    Some(
                        self.moves[point]
                            * (1.0 - surface.points()[point].distance(vertex) / reach),
                    )
                };
                mesh.positions.iter().map(|vertex| follow(vertex).unwrap_or_default()).collect()
            }
            points => points.iter().map(|&point| self.moves[point as usize]).collect(),
        };
        self.start.model().meshes.iter().enumerate().map(of_mesh).collect()
    }

    /// Maps each point of `rebuilt`, which was made by [`piece`](Self::piece), to this working
    /// piece's point. Welding again can renumber them.
    pub fn point_map_from(&self, rebuilt: &Piece) -> Vec<u32> {
        let mut own = vec![0; rebuilt.surface().point_count()];
        for WornVertex { mesh, vertex, point } in vertices(rebuilt) {
            own[point] = self.surface().points_of_mesh(mesh)[vertex];
        }
        own
    }
}

/// One vertex of a piece, and the point that it was welded into.
pub(super) struct WornVertex {
    pub mesh: usize,
    /// The vertex's index in its mesh.
    pub vertex: usize,
    pub point: usize,
}

/// Every vertex of the meshes that are part of a piece's surface.
pub(super) fn vertices(piece: &Piece) -> impl DoubleEndedIterator<Item = WornVertex> {
    (0..piece.meshes().len()).flat_map(|mesh| {
        let points = piece.surface().points_of_mesh(mesh).iter().enumerate();
        points.map(move |(vertex, &point)| WornVertex { mesh, vertex, point: point as usize })
    })
}

/// Moves vertices, and turns their normals and tangents as the surface turns, so that hard edges
/// and edited normals stay as they were made.
pub(super) fn displace(mesh: &mut Mesh, moves: &[Vec3]) {
    if moves.iter().all(|&by| by == Vec3::ZERO) {
        return;
    }
    if mesh.normals.is_empty() {
        for (at, &by) in mesh.positions.iter_mut().zip(moves) {
            *at += by;
        }
        return;
    }

    // Vertices along a UV seam share a normal, and must turn together or the seam would show.
    let mut firsts = rustc_hash::FxHashMap::default();
    let key = |vertex: usize| {
        [mesh.positions[vertex], mesh.normals[vertex]].map(|v| v.to_array().map(f32::to_bits))
    };
    let shared: Vec<u32> = (0..moves.len())
        .map(|vertex| *firsts.entry(key(vertex)).or_insert(vertex as u32))
        .collect();
    let triangles: Vec<[u32; 3]> =
        mesh.triangles.iter().map(|&face| corners(&shared, face)).collect();

    let before = point_normals(&mesh.positions, &triangles);
    for (at, &by) in mesh.positions.iter_mut().zip(moves) {
        *at += by;
    }
    let after = point_normals(&mesh.positions, &triangles);
    for (vertex, &first) in shared.iter().enumerate() {
        let from = before[first as usize];
        let to = after[first as usize];
        if from.dot(to) > MIN_TURN_COSINE {
            let turn = Quat::from_rotation_arc(from, to);
            mesh.normals[vertex] = (turn * mesh.normals[vertex]).normalize_or(to);
            if let Some(tangent) = mesh.tangents.get_mut(vertex) {
                *tangent = (turn * tangent.truncate()).extend(tangent.w);
            }
        }
    }
}
