//! The built-in range-of-motion clips, made to measure for any humanoid.
//!
//! Each clip goes from standing at ease to the poses in the [`table`] and back. A limb that would
//! pass through this body on the way stops where it touches.

mod angles;
mod contacts;
mod table;

use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::anatomy::{Anatomy, Limb, Part, Recorder, Zone};
use super::{Clip, FRAMES_PER_SECOND, Skeleton};
use crate::geometry::smooth_ramp;
use angles::{Angles, Motion, Pair};
use contacts::Contacts;
use table::{AT_EASE, EXERCISES, Exercise, MAX_STANCE, MIN_STANCE};

/// The way to a pose takes this many frames, and so does the way back. A joint then turns about ten
/// degrees between two that are checked.
const FRAMES_EACH_WAY: usize = 12;

/// A limb that is held back gives up its reach in this many steps.
const REACH_STEPS: usize = 20;

/// The test clips for a humanoid's skeleton.
pub(crate) fn test_clips(skeleton: &Skeleton, anatomy: &Anatomy) -> Vec<Clip> {
    let mut coach = Coach {
        skeleton,
        anatomy,
        contacts: [Pair::Legs, Pair::Arms].map(|pair| (pair, Contacts::new(anatomy, pair))),
        at_ease: Angles::default(),
    };

    // The figure stands as wide as it rests, and lowers its arms from a T as far as it can.
    let thigh = anatomy.parts.find(Part::limb(0, Limb::Thigh));
    let down = thigh.map_or(Vec3::NEG_Y, |thigh| anatomy.frames[thigh] * Vec3::NEG_Y);
    let stance =
        down.dot(anatomy.facing * Vec3::X).asin().to_degrees().clamp(MIN_STANCE, MAX_STANCE);
    coach.at_ease = coach.at_ease.with(&[(Motion::HipOut, [stance; 2])]);
    coach.at_ease = coach.within_reach(coach.at_ease.with(AT_EASE));
    EXERCISES.par_iter().map(|exercise| coach.clip(exercise)).collect()
}

/// Takes one body through the exercises.
struct Coach<'a> {
    skeleton: &'a Skeleton,
    anatomy: &'a Anatomy,
    /// The legs come first, since the arms have to keep out of their way.
    contacts: [(Pair, Contacts<'a>); 2],
    at_ease: Angles,
}

impl Coach<'_> {
    fn clip(&self, exercise: &Exercise) -> Clip {
        let mut poses = vec![self.at_ease];
        for goal in exercise.goals {
            let way: Vec<Angles> =
                self.way_to(self.within_reach(self.at_ease.with(goal))).collect();
            poses.extend(way.iter().chain(way.iter().rev().skip(1)).chain([&self.at_ease]));
        }
        let standing = self.anatomy.motions(&self.at_ease.posture());
        let mut recorder = Recorder::new(self.skeleton, self.anatomy);
        let seconds = |frame: usize| frame as f32 / FRAMES_PER_SECOND;
        for (frame, angles) in poses.iter().enumerate() {
            let motions = self.anatomy.motions(&angles.posture());
            recorder.push(seconds(frame), &motions, self.footing(angles, &motions, &standing));
        }
        let duration = seconds(poses.len() - 1);
        Clip { name: exercise.name.to_owned(), duration, tracks: recorder.into_tracks() }
    }

    /// Each frame after standing at ease, up to a goal.
    fn way_to(&self, goal: Angles) -> impl DoubleEndedIterator<Item = Angles> + '_ {
        let share = |frame: usize| smooth_ramp([FRAMES_EACH_WAY as f32, 0.0], frame as f32);
        (1..=FRAMES_EACH_WAY).map(move |frame| self.at_ease.toward(&goal, share(frame)))
    }

    /// A goal with each pair of limbs held back until the whole way there is clear. If holding a pair
    /// back cannot clear the way, the pair is not what blocks it, and keeps its reach.
    fn within_reach(&self, mut goal: Angles) -> Angles {
        for (pair, contacts) in &self.contacts {
            let shares = (0..=REACH_STEPS).rev().map(|step| step as f32 / REACH_STEPS as f32);
            let mut tries = shares.map(|share| goal.held_back(*pair, &self.at_ease, share));
            let is_clear =
                |goal: &Angles| self.way_to(*goal).rev().all(|pose| contacts.is_clear(&pose));
            goal = tries.find(is_clear).unwrap_or(goal);
        }
        goal
    }

    /// The shift that keeps the planted feet where they stood, and the lower sole on the floor.
    fn footing(&self, angles: &Angles, motions: &[Affine3A], standing: &[Affine3A]) -> Vec3 {
        let mut slip = Vec3::ZERO;
        let mut weight = 0.0;
        for side in 0..2 {
            let Some(foot) = self.anatomy.parts.find(Part::limb(side, Limb::Foot)) else {
                continue;
            };
            let ankle =
                |motions: &[Affine3A]| motions[foot].transform_point3(self.anatomy.joints[foot]);
            // A figure on tiptoe has neither foot planted, and stands on both alike.
            let planted = angles.get(Motion::Planted, side) + f32::EPSILON;
            slip += (ankle(motions) - ankle(standing)) * planted;
            weight += planted;
        }
        let sole = self.anatomy.lowest(motions)[Zone::Feet as usize];
        (-slip / weight).with_y(self.anatomy.ground() - sole)
    }
}
