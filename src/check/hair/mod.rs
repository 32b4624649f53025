//! The rule for hair: under the skin at its edge, off it wherever it shows, and out of the body.
//!
//! Grown hair is held to that and nothing else. Brought hair has open cards and buried roots, so
//! its rest pose says which is which, and the rule for cloth finds the scalp showing through it.

mod inside;
mod samples;
mod still;

use glam::Vec3;

use super::{Finding, Kind, Options, Site};
use crate::outfit::{MM, Outfit, Piece, is_long_hair};
use crate::pose;
use crate::rig::{Clip, Pose, Region, words};
use inside::PosedSkin;
use samples::{Sample, samples};
use still::HeadBone;

/// Millimetres by which grown hair's edge may lift or its faces sink. Less cannot be seen.
const TOLERANCE_MM: f32 = 0.5;

/// How the names of clips that repeat begin, word by word.
const LOOP_WORDS: [&str; 7] = ["loop", "cycle", "idle", "walk", "run", "jog", "sprint"];

/// Whether a clip repeats. Its ends do not tell: an attack also ends as it began.
pub(super) fn loops(clip: &Clip) -> bool {
    words(&clip.name).iter().any(|word| LOOP_WORDS.iter().any(|start| word.starts_with(start)))
}

/// What the rule decides at rest about the hair that an outfit wears.
#[derive(Default)]
pub(super) struct HairRule {
    worn: Vec<WornHair>,
    /// For each bone.
    regions: Vec<Region>,
    /// For each skin point.
    is_ear: Vec<bool>,
    head: HeadBone,
    /// The middle of the head at rest.
    centre: Vec3,
    limit_mm: f32,
    is_wanted: bool,
}

struct WornHair {
    piece: usize,
    is_grown: bool,
    /// Short hair lets the ears through, and so does long hair that masks them.
    lets_ears_through: bool,
    samples: Vec<Sample>,
}

impl HairRule {
    /// A body with no head to be found leaves its hair to the rule for cloth.
    pub fn new(outfit: &Outfit, options: &Options) -> Self {
        let body = outfit.body();
        let pieces = outfit.pieces();
        let head =
            pieces.iter().any(Piece::is_hair).then(|| body.humanoid().ok().zip(body.survey().ok()));
        let Some((humanoid, survey)) = head.flatten() else { return Self::default() };
        let at_rest = body.skeleton().rest().world_from_bone[humanoid.head];
        let skin = PosedSkin::at_rest(body.surface());
        let mut rule = Self {
            worn: Vec::new(),
            regions: humanoid.regions(body.skeleton()).iter().map(|region| region.0).collect(),
            is_ear: survey.is_ear.clone(),
            head: HeadBone { index: humanoid.head, at_rest },
            centre: survey.world_from_head.translation.into(),
            limit_mm: options.limit_mm * body.scale(),
            is_wanted: options.parts.skin,
        };
        for (index, piece) in pieces.iter().enumerate().filter(|pair| pair.1.is_hair()) {
            let is_grown = piece.wear.rooted;
            let mut samples = samples(piece.surface());
            if !is_grown {
                samples = rule.allowing_for_cards(outfit, piece, samples);
            }
            for sample in &mut samples {
                let at = sample.position(piece.surface().points());
                let is_right = skin.holds(at, rule.centre, sample.is_edge) == sample.is_edge;
                sample.right_at_height = is_right.then_some(at.y);
            }
            let masks_ears = is_grown && piece.wear.mask.is_some();
            let lets_ears_through = masks_ears || !is_long_hair(body, piece.surface());
            rule.worn.push(WornHair { piece: index, is_grown, lets_ears_through, samples });
        }
        rule
    }

    /// An edge in the open at rest is a card's, and belongs there. Anything else under the scalp at
    /// rest is a buried root, and may stay or not.
    fn allowing_for_cards(&self, outfit: &Outfit, piece: &Piece, all: Vec<Sample>) -> Vec<Sample> {
        let surface = outfit.body().surface();
        let skin = PosedSkin::at_rest(surface);
        let sort = |sample: Sample| {
            let at = sample.position(piece.surface().points());
            let nearest = skin.bvh.closest(at, f32::INFINITY)?;
            let region = self.regions[surface.main_bone(surface.point_at(&nearest))];
            let is_buried =
                matches!(region, Region::Head | Region::Neck) && skin.holds(at, self.centre, false);
            (!is_buried || sample.is_edge).then_some(Sample { is_edge: is_buried, ..sample })
        };
        all.into_iter().filter_map(sort).collect()
    }

    /// Whether all that is worn is grown hair, so that the rule for cloth has nothing to add.
    pub fn judges_all(&self, outfit: &Outfit) -> bool {
        self.worn.iter().filter(|hair| hair.is_grown).count() == outfit.pieces().len()
    }

    /// Takes out what the rule for cloth found that hair is allowed. If it `adds`, what this rule
    /// finds goes in; the fit has no use for that.
    pub fn amend(&self, outfit: &Outfit, pose: &Pose, adds: bool, found: &mut Vec<Finding>) {
        for hair in &self.worn {
            let is_hidden = outfit.is_under_helmet(hair.piece);
            found.retain(|finding| match finding.lower {
                Some(lower) => lower != hair.piece && finding.piece != hair.piece,
                None if finding.piece != hair.piece => true,
                None => {
                    !(hair.is_grown
                        || is_hidden
                        || hair.lets_ears_through && self.is_ear[finding.point])
                }
            });
        }
        let mut drawn =
            self.worn.iter().filter(|hair| !outfit.is_under_helmet(hair.piece)).peekable();
        if !(adds && self.is_wanted) || drawn.peek().is_none() {
            return;
        }
        let surface = outfit.body().surface();
        let points = pose::points(surface, pose);
        let triangles = surface.triangles();
        let skin = PosedSkin {
            points: &points,
            triangles,
            bvh: &surface.bvh().refitted(&points, triangles),
        };
        let centre = self.head.motion(pose).transform_point3(self.centre);
        let skin_still = self.head.still_above(surface, &points, pose);
        for hair in drawn {
            let own = outfit.pieces()[hair.piece].surface();
            let posed = pose::points(own, pose);
            let still = skin_still.max(self.head.still_above(own, &posed, pose));
            let in_doubt =
                hair.samples.iter().filter(|it| it.right_at_height.is_none_or(|y| y <= still));
            let judge = |sample: &Sample| {
                self.judge(outfit, centre, &skin, hair, *sample, sample.position(&posed))
            };
            found.extend(in_doubt.filter_map(judge));
        }
    }

    fn judge(
        &self,
        outfit: &Outfit,
        centre: Vec3,
        skin: &PosedSkin,
        hair: &WornHair,
        sample: Sample,
        at: Vec3,
    ) -> Option<Finding> {
        if skin.holds(at, centre, sample.is_edge) == sample.is_edge {
            return None;
        }
        let body = outfit.body();
        let nearest = skin.bvh.closest(at, f32::INFINITY)?;
        let point = body.surface().point_at(&nearest);
        let kind = match self.regions[body.surface().main_bone(point)] {
            _ if self.is_ear[point] && hair.lets_ears_through => return None,
            _ if sample.is_edge => Kind::HairEdge,
            Region::Head | Region::Neck if !hair.is_grown => return None,
            // Outside the head but under the skin: the head is itself in the chest.
            Region::Head if skin.is_behind(at, &nearest) => Kind::HairSunk,
            _ => Kind::HairThrough,
        };
        let is_strict = hair.is_grown && kind != Kind::HairThrough;
        let allowed_mm = if is_strict { TOLERANCE_MM * body.scale() } else { self.limit_mm };
        (nearest.distance / MM > allowed_mm).then_some(Finding {
            kind,
            piece: hair.piece,
            lower: None,
            point,
            position: if sample.is_edge { at } else { nearest.position },
            normal: (at - centre).normalize_or(Vec3::Y),
            depth_mm: nearest.distance / MM,
            area_cm2: 0.0,
            is_drawn: true,
            site: Site::Point(point as u32),
            face: 0,
            behind: 0.0,
            nearest_face: None,
        })
    }
}
