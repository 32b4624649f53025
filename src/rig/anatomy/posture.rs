//! A pose in terms that any humanoid can take.

use glam::Quat;

use super::parts::Part;

/// How each part is turned in the world from the standard pose: a T that faces +Z.
#[derive(Debug, Clone, Default)]
pub(crate) struct Posture {
    /// The back and the neck are each listed from the bottom up.
    turns: Vec<(Part, Quat)>,
}

impl Posture {
    pub fn set(&mut self, part: Part, turn: Quat) {
        self.turns.push((part, turn));
    }

    /// A part's turn, if the posture says. The back and the neck are curves, so that a rig with any
    /// number of bones there can follow them.
    pub fn turn(&self, part: Part) -> Option<Quat> {
        match part {
            Part::Back(along) => on_curve(self.back(), along),
            Part::Neck(along) => {
                let chest = self.back().last().map(|(_, turn)| (0.0, turn));
                let neck = self.turns.iter().filter_map(|&(part, turn)| match part {
                    Part::Neck(along) => Some((along, turn)),
                    _ => None,
                });
                on_curve(chest.into_iter().chain(neck), along)
            }
            _ => self.turns.iter().find(|(known, _)| *known == part).map(|&(_, turn)| turn),
        }
    }

    fn back(&self) -> impl Iterator<Item = (f32, Quat)> + '_ {
        self.turns.iter().filter_map(|&(part, turn)| match part {
            Part::Back(along) => Some((along, turn)),
            _ => None,
        })
    }
}

/// The turn at a place along a curve, from the turns at rising places. The ends hold beyond them.
fn on_curve(knots: impl Iterator<Item = (f32, Quat)>, along: f32) -> Option<Quat> {
    let mut below: Option<(f32, Quat)> = None;
    for (place, turn) in knots {
        if place >= along {
            return Some(match below {
                Some((start, from)) => from.slerp(turn, (along - start) / (place - start)),
                None => turn,
            });
        }
        below = Some((place, turn));
    }
    below.map(|(_, turn)| turn)
}
