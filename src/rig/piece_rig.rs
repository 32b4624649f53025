//! Putting a piece's bones on a body's.
//!
//! A piece that was made for the body's own rig binds by name through its inverse bind matrices, as
//! it will in an engine. Any other is put on limb by limb: each of its bones is moved, turned and
//! stretched from where it rests to where the same part of the body does.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::Skeleton;
use super::anatomy::{Anatomy, Joints, Limb, Link, Part, PartMap, swung, upright_frame};
use super::humanoid::roles_as_far_as_known;
use super::kinship::{Kinship, MAX_BEND_APART, MAX_TURN_APART, rest_rotation};

/// A piece that seems to lean or to face askew by less than this many radians is square to the axes,
/// as nearly every file is.
const SQUARE: f32 = 20.0_f32.to_radians();

/// How a piece's bones sit on a body's.
pub(crate) struct PieceRig {
    /// The body's bone for each of the piece's. Several may share one.
    pub matches: Vec<Option<usize>>,
    /// For each matched bone, the transform from its own space to that of its match.
    pub other_from_own: Vec<Affine3A>,
    /// Whether the piece was put on limb by limb.
    pub is_foreign: bool,
    /// What to tell the user, if the piece does not bind as an engine would bind it.
    pub remark: Option<String>,
}

impl PieceRig {
    /// `weighted` says which of the piece's bones move any of it. `anatomy` gives the body's, if it is
    /// a humanoid, and is asked only if the rigs differ.
    pub fn new<'a>(
        own: &Skeleton,
        weighted: &[bool],
        body: &Skeleton,
        anatomy: impl FnOnce() -> Option<&'a Anatomy>,
    ) -> Self {
        let kinship = Kinship::new(own, body);
        let weighted_joints = || {
            let bones = (0..weighted.len()).filter(|&bone| weighted[bone]);
            bones.filter_map(|bone| own.lineage(bone).find(|&above| own.bones()[above].is_joint))
        };
        let is_plainly_own = kinship.has_same_offsets
            && !kinship.axes_differ
            && weighted_joints().all(|bone| kinship.matches[bone].is_some());
        if !is_plainly_own
            && weighted_joints().next().is_some()
            && let Some(anatomy) = anatomy()
        {
            let parts = PartMap::new(own, &roles_as_far_as_known(own));
            let dresser = LimbDresser {
                kinship: &kinship,
                piece: Joints { skeleton: own, parts: &parts },
                body: Joints { skeleton: body, parts: &anatomy.parts },
            };
            let worn: Vec<usize> =
                weighted_joints().filter_map(|bone| parts.link_above(own, bone)).collect();
            let moves = dresser.moves();
            if !worn.is_empty() && !dresser.binds_by_name(&worn, &moves) {
                return dresser.rig(&moves);
            }
        }
        Self {
            other_from_own: (0..own.bones().len())
                .map(|bone| kinship.other_from_own(bone))
                .collect(),
            remark: kinship.remark(),
            is_foreign: false,
            matches: kinship.matches,
        }
    }

    /// Puts a skeleton on a body's limb by limb, even if it would bind by name, so that each limb is
    /// stretched to the body's length. `own_anatomy` is given if the skeleton is another body's.
    pub fn stretched(
        own: &Skeleton,
        own_anatomy: Option<&Anatomy>,
        body: &Skeleton,
        anatomy: &Anatomy,
    ) -> Option<Self> {
        let guessed = PartMap::new(own, &roles_as_far_as_known(own));
        let parts = own_anatomy.map_or(&guessed, |anatomy| &anatomy.parts);
        let dresser = LimbDresser {
            kinship: &Kinship::new(own, body),
            piece: Joints { skeleton: own, parts },
            body: Joints { skeleton: body, parts: &anatomy.parts },
        };
        (!parts.links().is_empty()).then(|| dresser.rig(&dresser.moves()))
    }

    /// For each of the piece's bones, the body's bone that it goes with and the transform from the piece's
    /// world at rest to the body's. There is none for a bone with no match at or above it.
    pub fn carriers(&self, own: &Skeleton, body: &Skeleton) -> Vec<Option<(usize, Affine3A)>> {
        let of_matched = |bone: usize| {
            let other = self.matches[bone]?;
            let bone_from_world = own.rest().world_from_bone[bone].inverse();
            Some((
                other,
                body.rest().world_from_bone[other] * self.other_from_own[bone] * bone_from_world,
            ))
        };
        (0..own.bones().len()).map(|bone| own.lineage(bone).find_map(of_matched)).collect()
    }
}

/// Works out how each part of a piece gets to the same part of a body.
struct LimbDresser<'a> {
    kinship: &'a Kinship<'a>,
    piece: Joints<'a>,
    body: Joints<'a>,
}

/// How one part of a piece gets from its own world at rest to the body's.
#[derive(Clone, Copy)]
struct Move {
    turn: Quat,
    body_from_piece: Affine3A,
}

impl LimbDresser<'_> {
    /// The move of each of the piece's links.
    fn moves(&self) -> Vec<Move> {
        let scale = self.scale();
        let whole_turn = match (stance(&self.piece), stance(&self.body)) {
            (Some(own), Some(theirs)) => theirs * own.inverse(),
            _ => Quat::IDENTITY,
        };
        // The trunk moves as one, since no two rigs put the joints of the spine in the same places.
        let trunk = trunk_line(&self.piece).zip(trunk_line(&self.body));
        let trunk = trunk.and_then(|(own, theirs)| along(own, theirs, whole_turn, scale));

        let mut moves: Vec<Move> = Vec::new();
        for link in self.piece.parts.links() {
            let above = link.parent.map(|parent| moves[parent]);
            let turn = above.map_or(whole_turn, |above| above.turn);
            let start = self.piece.skeleton.rest().position(link.bone);
            let joint_to_joint = |turn: Quat| {
                let other = self.body.parts.links()[self.body.parts.nearest(link.part)?].bone;
                let to = self.body.skeleton.rest().position(other);
                Some(pinned(start, to, turn, Mat3::from_diagonal(Vec3::splat(scale))))
            };
            let own_move = match link.part {
                // A head stays level and a sole stays flat, however the neck or the leg is turned.
                Part::HEAD | Part::Limb { limb: Limb::Foot, .. } => joint_to_joint(whole_turn),
                Part::Limb { side, limb: Limb::Hand } => {
                    joint_to_joint(self.hand_turn(side, turn).unwrap_or(turn))
                }
                Part::Back(_) | Part::Neck(_) | Part::Limb { limb: Limb::Clavicle, .. } => {
                    trunk.or(above).or_else(|| joint_to_joint(turn))
                }
                Part::Limb { limb: Limb::Toes, .. } | Part::Twist { .. } | Part::Loose => None,
                part => {
                    let lines = line_of(&self.piece, part).zip(line_of(&self.body, part));
                    let stretched = lines.and_then(|(own, theirs)| along(own, theirs, turn, scale));
                    stretched.or_else(|| joint_to_joint(turn))
                }
            };
            let unmoved =
                pinned(Vec3::ZERO, Vec3::ZERO, turn, Mat3::from_diagonal(Vec3::splat(scale)));
            moves.push(own_move.or(above).unwrap_or(unmoved));
        }
        moves
    }

    /// The size of the body over that of the figure that the piece was made on.
    fn scale(&self) -> f32 {
        let long_bones = self.piece.parts.links().iter().filter_map(|link| match link.part {
            Part::Limb { .. } => {
                line_of(&self.piece, link.part).zip(line_of(&self.body, link.part))
            }
            _ => None,
        });
        let mut own_length = 0.0;
        let mut their_length = 0.0;
        for (own, theirs) in long_bones.chain(trunk_line(&self.piece).zip(trunk_line(&self.body))) {
            own_length += own.start.distance(own.end);
            their_length += theirs.start.distance(theirs.end);
        }
        Some(their_length / own_length)
            .filter(|ratio| ratio.is_normal())
            .unwrap_or(self.kinship.world_ratio)
    }

    /// The forearm's `turn`, swung so that the knuckles that both hands have lie the same way.
    fn hand_turn(&self, side: usize, turn: Quat) -> Option<Quat> {
        let hand = Part::limb(side, Limb::Hand);
        let mut own = Vec3::ZERO;
        let mut theirs = Vec3::ZERO;
        for knuckle in (1..5).map(|finger| Part::Finger { side, finger, joint: 0 }) {
            if let Some((own_at, their_at)) = self.piece.at(knuckle).zip(self.body.at(knuckle)) {
                own += own_at - self.piece.at(hand)?;
                theirs += their_at - self.body.at(hand)?;
            }
        }
        swung(turn, own, theirs)
    }

    /// Whether binding by name turns the `worn` links nearly as their `moves` do.
    fn binds_by_name(&self, worn: &[usize], moves: &[Move]) -> bool {
        let Kinship { from, to, .. } = *self.kinship;
        let lies_alike = |&index: &usize| {
            let Link { bone, part, .. } = self.piece.parts.links()[index];
            let is_telling = match part {
                Part::Limb { limb, .. } => !matches!(limb, Limb::Clavicle | Limb::Toes),
                _ => matches!(part, Part::Back(_) | Part::HEAD),
            };
            let Some(other) = self.kinship.matches[bone].filter(|_| is_telling) else {
                return true;
            };
            let by_name = rest_rotation(to, other) * rest_rotation(from, bone).inverse();
            let end = part.end().and_then(|end| self.piece.parts.bone(end));
            let bend = end.and_then(|end| self.kinship.bend_apart(bone, end)).unwrap_or(0.0);
            by_name.angle_between(moves[index].turn) <= MAX_TURN_APART && bend <= MAX_BEND_APART
        };
        self.has_same_names()
            && !self.kinship.axes_differ
            && (self.kinship.has_same_offsets || worn.iter().all(lies_alike))
    }

    fn has_same_names(&self) -> bool {
        self.piece.parts.agrees_with_names(self.body.parts, self.kinship)
    }

    fn rig(&self, moves: &[Move]) -> PieceRig {
        let Kinship { from, to, .. } = *self.kinship;
        let links = self.piece.parts.links();
        let has_same_names = self.has_same_names();

        // Parts are matched as parts, unless their names say the same. One that the body lacks goes
        // with the part that it is joined to.
        let mut matches = self.kinship.matches.clone();
        if !has_same_names {
            for found in &mut matches {
                *found = found.filter(|&other| self.body.parts.link_of(other).is_none());
            }
        }
        for link in links {
            let by_name = matches[link.bone].filter(|_| has_same_names);
            let as_part =
                self.body.parts.nearest(link.part).map(|at| self.body.parts.links()[at].bone);
            let joined_to = link.parent.and_then(|parent| matches[links[parent].bone]);
            matches[link.bone] = by_name.or(as_part).or(joined_to);
        }

        // A bone that is no part, such as a skirt's or the root, moves with the part above it or with
        // the first.
        let other_from_own = |(bone, other): (usize, &Option<usize>)| {
            let link = self.piece.parts.link_above(from, bone).unwrap_or(0);
            other.map_or(Affine3A::IDENTITY, |other| {
                to.rest().world_from_bone[other].inverse()
                    * moves[link].body_from_piece
                    * from.rest().world_from_bone[bone]
            })
        };
        let difference = if has_same_names {
            "rests in another pose or has other bone axes than the body"
        } else {
            "is rigged to another skeleton than the body's"
        };
        PieceRig {
            other_from_own: matches.iter().enumerate().map(other_from_own).collect(),
            matches,
            is_foreign: true,
            remark: Some(format!("{difference}, so it was put on limb by limb")),
        }
    }
}

/// From one joint to another, at rest.
#[derive(Clone, Copy)]
struct Line {
    start: Vec3,
    end: Vec3,
}

fn line_of(joints: &Joints, part: Part) -> Option<Line> {
    Some(Line { start: joints.at(part)?, end: joints.at(part.end()?)? })
}

/// From between the hip joints to between the shoulders, which every rig puts in much the same flesh.
fn trunk_line(joints: &Joints) -> Option<Line> {
    Some(Line { start: joints.between(Limb::Thigh)?, end: joints.between(Limb::UpperArm)? })
}

/// The rotation from facing +Z with +Y up to how a rig stands, if it has joints enough to tell.
fn stance(joints: &Joints) -> Option<Quat> {
    let squared = |direction: Vec3| {
        let direction = direction.try_normalize()?;
        Some(if direction.abs().max_element() > SQUARE.cos() {
            direction.round()
        } else {
            direction
        })
    };
    let left = joints.across(Limb::Thigh).or(joints.across(Limb::UpperArm));
    let left = left.or(joints.across(Limb::Foot)).or(joints.across(Limb::Hand))?;
    let rise = |low: Option<Vec3>, high: Option<Vec3>| Some(high? - low?);
    let up = rise(joints.between(Limb::Shin), joints.between(Limb::Thigh))
        .or(rise(joints.at(Part::HIPS), joints.at(Part::CHEST)));
    upright_frame(up.and_then(squared).unwrap_or(Vec3::Y), squared(left)?)
}

/// The move that lays one line on another. It starts from `turn`, and scales by `girth` across the line.
fn along(own: Line, theirs: Line, turn: Quat, girth: f32) -> Option<Move> {
    let length = own.end - own.start;
    let other_length = theirs.end - theirs.start;
    let axis = length.try_normalize()?;
    let extra = axis * (other_length.length() / length.length() - girth);
    let stretch = Mat3::from_diagonal(Vec3::splat(girth))
        + Mat3::from_cols(extra * axis.x, extra * axis.y, extra * axis.z);
    Some(pinned(own.start, theirs.start, swung(turn, length, other_length)?, stretch))
}

/// The move that takes `from` to `to`, and stretches and then turns all else about it.
fn pinned(from: Vec3, to: Vec3, turn: Quat, stretch: Mat3) -> Move {
    let linear = Mat3::from_quat(turn) * stretch;
    Move { turn, body_from_piece: Affine3A::from_mat3_translation(linear, to - linear * from) }
}
