//! How much a fit has creased and stretched a piece, measured apart from the fit's own reckoning.
//!
//! The fitted and the authored piece are posed alike. An edge is creased if its faces meet 45 degrees more
//! sharply, and stretched if it is 1.5 times as long plus 2 mm, than the larger of two things: the authored
//! edge in that pose, and its rest value changed as much as any of the 12 nearest edges of the skin changes.

use std::collections::BTreeMap;

use muslin::glam::Vec3;
use muslin::outfit::{Body, Piece};
use muslin::pose;
use muslin::rig::Pose;
use rayon::prelude::*;

const NEAREST_SKIN_EDGES: usize = 12;
const FRAME_STEP: usize = 10;

/// Edges in a thousand, each in the pose that has most.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spoilt {
    pub creased: f32,
    pub stretched: f32,
}

/// An edge's ends, and the third corner of each triangle that has it.
struct Edge {
    ends: [usize; 2],
    wings: Vec<usize>,
}

impl Edge {
    fn all(triangles: impl Iterator<Item = [usize; 3]>) -> Vec<Self> {
        let mut wings: BTreeMap<[usize; 2], Vec<usize>> = BTreeMap::new();
        for [a, b, c] in triangles.filter(|[a, b, c]| a != b && b != c && c != a) {
            for [from, to, wing] in [[a, b, c], [b, c, a], [c, a, b]] {
                wings.entry([from.min(to), from.max(to)]).or_default().push(wing);
            }
        }
        wings.into_iter().map(|(ends, wings)| Self { ends, wings }).collect()
    }

    fn middle(&self, points: &[Vec3]) -> Vec3 {
        points[self.ends[0]].midpoint(points[self.ends[1]])
    }

    /// Its length in metres and its fold in degrees.
    fn shape(&self, points: &[Vec3]) -> (f32, f32) {
        let [from, to] = self.ends.map(|end| points[end]);
        let fold = match self.wings[..] {
            [one, other] => {
                let normal = (to - from).cross(points[one] - from);
                normal.angle_between((points[other] - from).cross(to - from)).to_degrees()
            }
            _ => 0.0,
        };
        (from.distance(to), if fold.is_finite() { fold } else { 0.0 })
    }
}

/// A piece's vertices in a pose, laid out as the points of `welded`, which has the same meshes.
fn points_as(welded: &Piece, piece: &Piece, pose: &Pose) -> Vec<Vec3> {
    let mut points = vec![Vec3::ZERO; welded.surface().point_count()];
    for (index, mesh) in piece.meshes().iter().enumerate() {
        for (&point, at) in
            welded.surface().points_of_mesh(index).iter().zip(pose::vertices(mesh, pose))
        {
            points[point as usize] = at;
        }
    }
    points
}

/// Measures every tenth frame of every clip but a death.
pub fn spoilt(body: &Body, authored: &Piece, fitted: &Piece) -> Spoilt {
    let indices = |face: &[u32; 3]| face.map(|point| point as usize);
    let skin = body.surface();
    let skin_edges = Edge::all(skin.triangles().iter().map(indices));
    let skin_middles: Vec<Vec3> =
        skin_edges.iter().map(|edge| edge.middle(skin.points())).collect();
    let skin_at_rest: Vec<_> = skin_edges.iter().map(|edge| edge.shape(skin.points())).collect();
    let at_rest = authored.surface().points();
    let edges = Edge::all(authored.surface().triangles().iter().map(indices));
    let nearest_to = |edge: &Edge| {
        let middle = edge.middle(at_rest);
        let distances = skin_middles.iter().map(|at| at.distance_squared(middle).to_bits());
        let mut all: Vec<(u32, usize)> = distances.zip(0..).collect();
        all.select_nth_unstable(NEAREST_SKIN_EDGES);
        Vec::from_iter(all[..NEAREST_SKIN_EDGES].iter().map(|&(_, edge)| edge))
    };
    let nearest: Vec<Vec<usize>> = edges.par_iter().map(nearest_to).collect();

    let in_pose = |pose: &Pose| {
        let posed_skin = pose::points(skin, pose);
        let before = points_as(authored, authored, pose);
        let after = points_as(authored, fitted, pose);
        let mut spoilt = Spoilt::default();
        for (edge, nearest) in edges.iter().zip(&nearest) {
            let (rest_length, rest_fold) = edge.shape(at_rest);
            let (length, fold) = edge.shape(&after);
            let (mut allowed_length, mut allowed_fold) = edge.shape(&before);
            if length <= 1.5 * allowed_length && fold <= allowed_fold + 45.0 {
                continue;
            }
            for &near in nearest {
                let (now_length, now_fold) = skin_edges[near].shape(&posed_skin);
                let (was_length, was_fold) = skin_at_rest[near];
                allowed_length = allowed_length.max(rest_length * now_length / was_length);
                allowed_fold = allowed_fold.max(rest_fold + (now_fold - was_fold).abs());
            }
            let one = 1000.0 / edges.len() as f32;
            spoilt.creased += one * f32::from(fold > allowed_fold + 45.0);
            spoilt.stretched += one * f32::from(length > 1.5 * allowed_length + 0.002);
        }
        spoilt
    };
    let clips = body.clips().iter().filter(|clip| !clip.name.to_lowercase().contains("death"));
    let poses = clips.flat_map(|clip| {
        (0..clip.frames()).step_by(FRAME_STEP).map(|frame| clip.pose(body.skeleton(), frame))
    });
    Vec::from_iter(poses).par_iter().map(in_pose).reduce(Spoilt::default, |a, b| Spoilt {
        creased: a.creased.max(b.creased),
        stretched: a.stretched.max(b.stretched),
    })
}
