//! Keeping shut the seams where one file's edge is another's, as at the waist of a modular suit.

use glam::Vec3;

use super::working_piece::WorkingPiece;
use crate::geometry::PointGrid;
use crate::outfit::{MM, Outfit, Surface};
use crate::rig::Weights;

/// Two pieces' edges are one seam if their ends are this near.
const SEAM_TOLERANCE: f32 = 0.5 * MM;
/// What shuts a seam dies away over this distance from it, so that it makes no ridge.
const FEATHER: f32 = 40.0 * MM;

/// The seams of the pieces being fitted.
#[derive(Default)]
pub(super) struct Seams {
    stitches: Vec<Stitch>,
    /// How many bones the body has. A weight on any other means nothing to another piece.
    body_bones: usize,
}

/// One point of a seam.
struct Stitch {
    /// Its point on each working piece that has it.
    ends: Vec<End>,
    /// Its weights on a piece that is not being fitted, if one has it. The seam then stays as it is.
    pinned: Option<Weights>,
}

struct End {
    /// The piece's index in the outfit.
    piece: usize,
    point: usize,
    /// The points that are nearer to this one than to any other of a seam, and how far each follows it.
    followers: Vec<(usize, f32)>,
}

/// A point on an open edge of a piece.
struct BorderPoint {
    piece: usize,
    point: usize,
    position: Vec3,
    /// The unit direction from the edge into its face.
    inward: Vec3,
}

fn border_points(piece: usize, surface: &Surface) -> impl Iterator<Item = BorderPoint> {
    let open = surface.hinges().iter().filter(|hinge| hinge.wings[0] == hinge.wings[1]);
    open.flat_map(move |hinge| {
        let [from, to] = hinge.ends.map(|point| surface.points()[point as usize]);
        let wing = surface.points()[hinge.wings[0] as usize];
        let inward = (wing - from).reject_from(to - from).normalize_or_zero();
        hinge.ends.map(|point| {
            let point = point as usize;
            BorderPoint { piece, point, position: surface.points()[point], inward }
        })
    })
}

impl Seams {
    /// Finds where the working pieces, as they started, meet each other or the outfit's other pieces.
    pub fn find(outfit: &Outfit, working_pieces: &[WorkingPiece]) -> Self {
        let scale = outfit.body().scale();
        let working = |piece: usize| working_pieces.iter().find(|working| working.index == piece);
        let surface = |piece: usize| {
            working(piece).map_or(outfit.pieces()[piece].surface(), WorkingPiece::surface)
        };
        let is_skinned = |&piece: &usize| {
            outfit.pieces()[piece].model().meshes.iter().all(|mesh| mesh.rides.is_none())
        };
        let garments = (0..outfit.pieces().len()).filter(is_skinned);
        let borders: Vec<BorderPoint> =
            garments.flat_map(|piece| border_points(piece, surface(piece))).collect();
        let positions: Vec<Vec3> = borders.iter().map(|border| border.position).collect();
        let grid = PointGrid::new(SEAM_TOLERANCE * scale, &positions);

        // Two pieces that leave an edge the same way are layers, and not the two sides of a seam.
        let mut stitches = Vec::new();
        let mut is_used = vec![false; borders.len()];
        for (index, border) in borders.iter().enumerate() {
            let mut near = Vec::new();
            grid.for_each_near(border.position, |other, _| near.push(other as usize));
            let is_other_side = |&other: &usize| {
                borders[other].piece != border.piece
                    && borders[other].inward.dot(border.inward) < 0.0
            };
            if is_used[index] || !near.iter().any(is_other_side) {
                continue;
            }
            near.sort_unstable();
            let mut stitch = Stitch { ends: Vec::new(), pinned: None };
            for other in near {
                is_used[other] = true;
                let BorderPoint { piece, point, .. } = borders[other];
                if working(piece).is_none() {
                    let is_rigged = outfit.pieces()[piece].is_rigged();
                    stitch.pinned = is_rigged.then(|| surface(piece).weights(point).four());
                } else if stitch.ends.iter().all(|end| end.piece != piece) {
                    stitch.ends.push(End { piece, point, followers: Vec::new() });
                }
            }
            stitches.push(stitch);
        }
        for working in working_pieces {
            let ends = stitches.iter_mut().flat_map(|stitch| &mut stitch.ends);
            let mut ends: Vec<&mut End> = ends.filter(|end| end.piece == working.index).collect();
            add_followers(working.surface().points(), &mut ends, FEATHER * scale);
        }
        Self { stitches, body_bones: outfit.body().skeleton().bones().len() }
    }

    /// Each two working pieces that share a seam, by their indices in the outfit. A pair may come more than once.
    pub fn sewn_pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let neighbours = self.stitches.iter().flat_map(|stitch| stitch.ends.windows(2));
        neighbours.map(|ends| [ends[0].piece, ends[1].piece])
    }

    /// Gives both sides of each seam the same movement and weights. A seam is left open if one of its
    /// sides is not among these pieces.
    pub fn shut(&self, working_pieces: &mut [WorkingPiece]) {
        for Stitch { ends, pinned } in &self.stitches {
            let owner =
                |end: &End| working_pieces.iter().position(|working| working.index == end.piece);
            let Some(owners) = ends.iter().map(owner).collect::<Option<Vec<usize>>>() else {
                continue;
            };
            let sides =
                || ends.iter().zip(&owners).map(|(end, &own)| (&working_pieces[own], end.point));

            // The side that moved further had skin to cover.
            let moves =
                sides().map(|(working, point)| working.moves[point]).filter(|_| pinned.is_none());
            let movement =
                moves.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
            let all_weights = || sides().map(|(working, point)| &working.weights[point]);
            let weights = match (pinned, all_weights().next()) {
                (Some(pinned), _) => pinned.clone(),
                (_, Some(first)) if all_weights().all(|weights| weights == first) => first.clone(),
                _ => Weights::mix(all_weights().map(|weights| (weights, 1.0))).four(),
            };
            let is_on_body =
                all_weights().flat_map(Weights::iter).all(|(bone, _)| bone < self.body_bones);

            for (end, &own) in ends.iter().zip(&owners) {
                let working = &mut working_pieces[own];
                let shift = movement - working.moves[end.point];
                let old = working.weights[end.point].clone();
                for &(point, share) in &end.followers {
                    working.moves[point] += shift * share;
                    if is_on_body && old != weights && !working.is_stiff[point] {
                        let own = &working.weights[point];
                        let bones = Weights::mix([(own, 1.0), (&weights, 1.0)]);
                        let shifted = |(bone, _): (usize, f32)| {
                            (bone, own.on(bone) + share * (weights.on(bone) - old.on(bone)))
                        };
                        working.weights[point] = Weights::new(bones.iter().map(shifted)).four();
                    }
                }
                working.moves[end.point] = movement;
                if is_on_body {
                    working.weights[end.point].clone_from(&weights);
                }
            }
        }
    }
}

/// Gives each of a piece's points within `reach` of a seam to the nearest of its ends.
fn add_followers(points: &[Vec3], ends: &mut [&mut End], reach: f32) {
    let grid = PointGrid::new(reach, &Vec::from_iter(ends.iter().map(|end| points[end.point])));
    for (point, &at) in points.iter().enumerate() {
        if let Some(nearest) = grid.nearest(at) {
            let end = &mut ends[nearest as usize];
            let distance = at.distance(points[end.point]) / reach;
            end.followers.push((point, (1.0 - distance * distance).powi(2)));
        }
    }
}
