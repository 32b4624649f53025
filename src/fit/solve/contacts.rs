//! The places that have come through a piece, and what each asks of the cloth in front of it.
//!
//! A contact is kept from round to round, or what one round covered the next would bare again. As the
//! weights change the cloth slides over the skin, so each round finds the face that is now nearest.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;

use crate::check::{BEHIND, Finding, Kind, Margin, Site};
use crate::fit::demand::Demand;
use crate::fit::displacement::Push;
use crate::fit::posing::Posable;
use crate::fit::scan::{FitContext, Poke, Scan};
use crate::fit::working_piece::WorkingPiece;
use crate::geometry::{Triangle, area_normal, blend, closest_barycentric};
use crate::outfit::{Body, MM, SurfaceId};

/// How far outside the place that came through it a face is put.
const CLEARANCE: f32 = 2.0 * MM;
/// The springs on a skin point, on an area sample and on a lower layer. Skin matters most.
const POINT_WEIGHT: f32 = 1000.0;
const SAMPLE_WEIGHT: f32 = 200.0;
const LAYER_WEIGHT: f32 = 130.0;
/// Each time that a place is found failing again, its spring is doubled and it asks for this much more
/// room: in a crease, each face that is cleared leaves the next one behind the place.
const MORE_CLEARANCE: f32 = 1.0 * MM;
/// A place that has failed this many times more asks for no more.
const MAX_RELAPSES: u8 = 3;
/// From this many relapses, the cloth is sliding off the place faster than it is pushed. The cloth that lies
/// on the place at rest is then tethered in front of it, if there is any within this reach.
const TETHERED_FROM: u8 = 2;
const TETHER_REACH: f32 = 30.0 * MM;
/// Tethered cloth stays in a pyramid over its place, whose sides rise this much for each step sideways.
const TETHER_SLOPE: f32 = 0.7;
/// A place that is this far inside the cloth sits a round out.
const SAFE_DEPTH: f32 = 20.0 * MM;
/// A place is beside the cloth, and not behind it, if it is this much further off sideways than in depth.
const MAX_SIDEWAYS: f32 = 3.0 * MM;
/// Cloth this far behind a place dresses some other part, as the front of an armhole does when the arm swings
/// back. It could never be brought round in front, so it is kept out of the place's way.
const FAR_BEHIND: f32 = 0.8 * BEHIND;
/// The spring that pins a point. It outweighs a contact that has failed again and again.
const PIN_WEIGHT: f32 = 10_000.0;
/// The search for the nearest face crosses at most this many.
const MAX_WALK: usize = 12;

/// One place on the skin or a lower layer, in one pose.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    pose: usize,
    surface: SurfaceId,
    site: Site,
}

#[derive(Clone)]
struct Contact {
    /// The latest finding there, with its position on the surface itself.
    finding: Finding,
    /// The face that was last nearest, as points of the working piece.
    face: Triangle,
    /// The place on the face that the finding was of.
    barycentric: Vec3,
    /// 1 if the cloth's winding faces away from the place's surface, and otherwise -1.
    winding: f32,
    relapses: u8,
    /// For a place that keeps failing, the cloth that lies on it at rest, which is then kept in front of it.
    tether: Option<(Triangle, Vec3)>,
    /// Whether the latest scan found it.
    is_fresh: bool,
}

/// One piece's contacts.
pub(super) struct Contacts {
    all: BTreeMap<Place, Contact>,
    /// The faces round each of the piece's points.
    faces_at: Vec<SmallVec<[Triangle; 6]>>,
    /// The piece's points as the solve found them, and whether each point of the skin was covered then.
    unmoved: Vec<Vec3>,
    was_covered: Arc<[bool]>,
    /// The points that must stay where they were, since they moved over skin that then came through them.
    pinned: BTreeSet<u32>,
}

/// The place on a posed face that is nearest to some position.
struct Nearest {
    face: Triangle,
    corners: [Vec3; 3],
    barycentric: Vec3,
    /// From that place to the position.
    offset: Vec3,
}

impl Nearest {
    fn on(face: Triangle, corners: [Vec3; 3], position: Vec3) -> Self {
        let barycentric = closest_barycentric(corners, position);
        let offset = position - blend(&corners, [0, 1, 2], barycentric);
        Self { face, corners, barycentric, offset }
    }
}

impl Contacts {
    pub fn new(working: &WorkingPiece, scan: &Scan) -> Self {
        let mut faces_at = vec![SmallVec::new(); working.surface().point_count()];
        for &face in working.surface().triangles() {
            for corner in face {
                faces_at[corner as usize].push(face);
            }
        }
        let unmoved = working.points();
        let was_covered = scan.is_covered.clone();
        Self { all: BTreeMap::new(), faces_at, unmoved, was_covered, pinned: BTreeSet::new() }
    }

    /// Takes in the pokes of the piece's latest scan.
    pub fn add(&mut self, context: &FitContext, working: &WorkingPiece, scan: &Scan) {
        let cloth = Posable::new(context, working);
        let tether_reach = TETHER_REACH * context.outfit.body().scale();
        for contact in self.all.values_mut() {
            contact.is_fresh = false;
        }

        let newly_covered = self.pin_what_covers_more(context, working, scan);

        // Of the samples round one point that come through one face, the deepest speaks for all.
        let mut deepest = BTreeMap::new();
        let is_own = |poke: &&Poke| {
            poke.finding.lower.is_some() || !newly_covered.contains(&poke.finding.point)
        };
        for poke in scan.pokes.values().filter(is_own) {
            let Finding { kind, point, face, depth_mm, .. } = poke.finding;
            let known = deepest.entry((poke.finding.surface(), point, face, kind)).or_insert(poke);
            if depth_mm > known.finding.depth_mm {
                *known = poke;
            }
        }
        for &Poke { mut finding, pose, face, .. } in deepest.into_values() {
            finding.position -= finding.normal * scan.clearance;
            finding.behind -= scan.clearance;
            let posed = cloth.corners(pose, face);
            if finding.kind.is_of_layers() && Push::past(posed, finding.normal, 0.0, 0.0).is_grazing
            {
                continue;
            }
            let place = Place { pose, surface: finding.surface(), site: finding.site };
            let fails = scan.is_failed_by(context, &finding)
                || !finding.kind.is_sampled() && finding.depth_mm > context.limit_mm();
            let relapses = self.all.get(&place).map_or(0, |known| known.relapses + u8::from(fails));
            let lying_on_it = || {
                let at_rest = context.outfit.surface(finding.surface()).points()[finding.point];
                let hit = working.surface().bvh().closest(at_rest, tether_reach)?;
                Some((working.surface().triangles()[hit.face], hit.barycentric))
            };
            let needs_tether = relapses >= TETHERED_FROM && !finding.kind.is_sampled();
            let contact = Contact {
                tether: needs_tether.then(lying_on_it).flatten(),
                finding,
                face,
                barycentric: closest_barycentric(
                    posed,
                    finding.position - finding.normal * finding.behind,
                ),
                winding: area_normal(posed).dot(finding.normal).signum(),
                relapses: relapses.min(MAX_RELAPSES),
                is_fresh: true,
            };
            self.all.insert(place, contact);
        }
    }

    /// Finds the skin that pokes only because the piece has moved over it at rest, as an armhole may move over
    /// the arm. Pushing would make that worse, so the cloth there is pinned back.
    fn pin_what_covers_more(
        &mut self,
        context: &FitContext,
        working: &WorkingPiece,
        scan: &Scan,
    ) -> BTreeSet<usize> {
        let body = context.outfit.body();
        let skin = body.surface();
        let triangles = working.surface().triangles();
        let moved_faces = working.surface().bvh().refitted(&working.points(), triangles);
        let mut points = BTreeSet::new();
        for &Poke { finding, face, .. } in scan.pokes.values() {
            let point = finding.point;
            if finding.lower.is_none() && scan.is_covered[point] && !self.was_covered[point] {
                let cover =
                    moved_faces.ray(skin.points()[point], skin.normals()[point], f32::INFINITY);
                self.pinned.extend(cover.map_or(face, |hit| triangles[hit.face]));
                points.insert(point);
            }
        }
        points
    }

    /// Drops the contacts of these skin points, and of the area in the triangles round them.
    pub fn drop_for(&mut self, body: &Body, skin_points: &BTreeSet<usize>) {
        let is_beside =
            |point| body.surface().graph().around(point).any(|near| skin_points.contains(&near));
        self.all.retain(|_, Contact { finding, .. }| {
            let is_there = || {
                skin_points.contains(&finding.point)
                    || finding.kind == Kind::Area && is_beside(finding.point)
            };
            finding.lower.is_some() || !is_there()
        });
    }

    /// What the contacts ask of the cloth as it lies now.
    pub fn demands(&mut self, cloth: &Posable, scale: f32) -> Vec<Demand> {
        let mut demands = Vec::new();
        for &point in &self.pinned {
            let directions = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            demands.extend(directions.map(|direction| Demand {
                pose: 0,
                face: [point; 3],
                barycentric: Vec3::X,
                direction,
                level: self.unmoved[point as usize].dot(direction),
                weight: PIN_WEIGHT,
            }));
        }
        let mut posed = vec![None; cloth.points.len()];
        let mut last_pose = 0;
        for (&Place { pose, .. }, contact) in &mut self.all {
            if std::mem::replace(&mut last_pose, pose) != pose {
                posed.fill(None);
            }
            let mut corners_of = |face: Triangle| {
                face.map(|point| {
                    *posed[point as usize].get_or_insert_with(|| cloth.point(pose, point as usize))
                })
            };
            let Finding { position, normal, behind, kind, margin, .. } = contact.finding;
            if behind > FAR_BEHIND * scale {
                let barycentric = contact.barycentric;
                let level = (BEHIND + CLEARANCE) * scale - position.dot(normal);
                let weight = if kind == Kind::Skin { POINT_WEIGHT } else { LAYER_WEIGHT };
                demands.push(Demand {
                    pose,
                    face: contact.face,
                    barycentric,
                    direction: -normal,
                    level,
                    weight,
                });
                continue;
            }
            if let Some((face, barycentric)) = contact.tether {
                let apex = position + normal * CLEARANCE * scale;
                let (one, other) = normal.any_orthonormal_pair();
                demands.extend([one, other, -one, -other].map(|side| {
                    let direction = (normal + side * TETHER_SLOPE).normalize();
                    let level = apex.dot(direction);
                    let weight = POINT_WEIGHT * f32::from(1_u8 << contact.relapses) / 4.0;
                    Demand { pose, face, barycentric, direction, level, weight }
                }));
                continue;
            }
            let nearest = walk(&self.faces_at, contact.face, position, &mut corners_of);
            let outward = area_normal(nearest.corners).normalize_or_zero() * contact.winding;
            let depth = nearest.offset.dot(outward);
            let sideways = (nearest.offset - outward * depth).length();
            let is_in_front =
                outward.dot(normal) > 0.0 && sideways < depth.abs() + MAX_SIDEWAYS * scale;

            // The check goes by the face behind a place, so that one is pushed if the nearest is no help.
            let (target, behind) = if is_in_front && (depth > 0.0 || !contact.is_fresh) {
                (nearest, depth / outward.dot(normal))
            } else if contact.is_fresh {
                let corners = corners_of(contact.face);
                (Nearest::on(contact.face, corners, position - normal * behind), behind)
            } else {
                continue;
            };
            contact.face = target.face;
            let clearance = (CLEARANCE + MORE_CLEARANCE * f32::from(contact.relapses)) * scale;
            let Push { direction, distance, .. } =
                Push::past(target.corners, normal, behind, clearance);
            let weight = match kind {
                Kind::Skin if margin == Margin::Inner => POINT_WEIGHT,
                Kind::Skin | Kind::Area => SAMPLE_WEIGHT,
                _ => LAYER_WEIGHT,
            };
            if distance > -SAFE_DEPTH * scale {
                let place = blend(&target.corners, [0, 1, 2], target.barycentric);
                demands.push(Demand {
                    pose,
                    face: target.face,
                    barycentric: target.barycentric,
                    direction,
                    level: place.dot(direction) + distance,
                    weight: weight * f32::from(1_u8 << contact.relapses),
                });
            }
        }
        demands
    }
}

/// Steps from face to neighbouring face for as long as that comes nearer to a position.
fn walk(
    faces_at: &[SmallVec<[Triangle; 6]>],
    start: Triangle,
    position: Vec3,
    corners_of: &mut impl FnMut(Triangle) -> [Vec3; 3],
) -> Nearest {
    let mut nearest = Nearest::on(start, corners_of(start), position);
    for _ in 0..MAX_WALK {
        let from = nearest.face;
        if nearest.barycentric.min_element() > 0.0 {
            break;
        }
        for &face in &faces_at[from[nearest.barycentric.max_position()] as usize] {
            let other = Nearest::on(face, corners_of(face), position);
            if other.offset.length_squared() < nearest.offset.length_squared() {
                nearest = other;
            }
        }
        if nearest.face == from {
            break;
        }
    }
    nearest
}
