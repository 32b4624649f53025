//! A pose as the joint angles that a physiotherapist would measure.

use glam::{Quat, Vec3};

use crate::rig::anatomy::{Limb, Part, Posture, outward};

/// One way that a joint moves. Each is 0 in a T-pose, and is in degrees but for `Planted`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Motion {
    /// The pelvis tips forward.
    PelvisTilt,
    /// The back or the neck bends forward, leans to the left, or turns to the left.
    BackBend,
    BackLean,
    BackTurn,
    NeckBend,
    NeckLean,
    NeckTurn,
    /// The collarbone rises, or comes forward.
    Shrug,
    Hunch,
    /// The arm rises from level.
    ArmRaise,
    /// The arm comes forward and across, as if it swept a table.
    ArmAcross,
    /// The arm swings forward, as a hanging arm does in a walk.
    ArmSwing,
    /// The arm rolls inward, which turns a bent forearm down.
    ArmRoll,
    Elbow,
    /// The hand turns about the forearm, thumb down.
    HandRoll,
    /// The hand bends toward its palm.
    Wrist,
    /// Each joint of the four fingers closes.
    Fist,
    /// The thigh comes forward, goes out to the side, or turns its toes out.
    HipForward,
    HipOut,
    HipTurn,
    Knee,
    /// The toes come up toward the shin.
    Ankle,
    /// The toes bend up from the ball of the foot.
    Toes,
    /// At 1 the foot stays flat and in its place on the floor, and at 0 it goes with the leg.
    Planted,
}

impl Motion {
    const COUNT: usize = Self::Planted as usize + 1;
}

/// The motions of one pair of limbs, which are held back together so that a pose stays even.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pair {
    Arms,
    Legs,
}

impl Pair {
    fn motions(self) -> std::ops::RangeInclusive<usize> {
        match self {
            Self::Arms => Motion::Shrug as usize..=Motion::Fist as usize,
            Self::Legs => Motion::HipForward as usize..=Motion::Toes as usize,
        }
    }
}

/// The value of every [`Motion`], on the left and on the right. The trunk's are on the left.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Angles([[f32; 2]; Motion::COUNT]);

impl Angles {
    pub fn get(&self, motion: Motion, side: usize) -> f32 {
        self.0[motion as usize][side]
    }

    /// These angles with some motions set.
    pub fn with(mut self, changes: &[(Motion, [f32; 2])]) -> Self {
        for &(motion, values) in changes {
            self.0[motion as usize] = values;
        }
        self
    }

    /// The angles at a `share` of the way to a goal.
    pub fn toward(mut self, goal: &Self, share: f32) -> Self {
        for (value, goal) in self.0.as_flattened_mut().iter_mut().zip(goal.0.as_flattened()) {
            *value += (goal - *value) * share;
        }
        self
    }

    /// These angles, with one pair of limbs only a `share` of the way to them from `start`.
    pub fn held_back(mut self, pair: Pair, start: &Self, share: f32) -> Self {
        let part_way = start.toward(&self, share);
        self.0[pair.motions()].copy_from_slice(&part_way.0[pair.motions()]);
        self
    }

    pub fn posture(&self) -> Posture {
        let trunk = |motion| self.get(motion, 0).to_radians();
        let bent = |[bend, lean, turn]: [Motion; 3]| {
            Quat::from_rotation_x(trunk(bend))
                * Quat::from_rotation_z(-trunk(lean))
                * Quat::from_rotation_y(trunk(turn))
        };
        let hips = Quat::from_rotation_x(trunk(Motion::PelvisTilt));
        let chest = hips * bent([Motion::BackBend, Motion::BackLean, Motion::BackTurn]);
        let mut posture = Posture::default();
        posture.set(Part::HIPS, hips);
        posture.set(Part::CHEST, chest);
        posture
            .set(Part::HEAD, chest * bent([Motion::NeckBend, Motion::NeckLean, Motion::NeckTurn]));
        for side in 0..2 {
            self.set_arm(&mut posture, side, chest);
            self.set_leg(&mut posture, side, hips);
        }
        posture
    }

    fn set_arm(&self, posture: &mut Posture, side: usize, chest: Quat) {
        let [x, y, z] = self.turns_about_axes(side);
        let clavicle = chest * y(Motion::Hunch).inverse() * z(Motion::Shrug);
        let upper_arm = chest
            * x(Motion::ArmSwing).inverse()
            * y(Motion::ArmAcross).inverse()
            * z(Motion::ArmRaise)
            * x(Motion::ArmRoll);
        let unrolled = upper_arm * y(Motion::Elbow).inverse();
        let rolled = unrolled * x(Motion::HandRoll);
        let hand = rolled * z(Motion::Wrist).inverse();
        // The forearm takes half of the hand's roll, so that a rig with no twist bone does not wring
        // its wrist.
        let turns = [clavicle, upper_arm, unrolled.slerp(rolled, 0.5), hand];
        for (limb, turn) in Limb::ARM.into_iter().zip(turns) {
            posture.set(Part::limb(side, limb), turn);
        }
        for finger in 1..5 {
            let mut turn = hand;
            for joint in 0..3 {
                turn *= z(Motion::Fist).inverse();
                posture.set(Part::Finger { side, finger, joint }, turn);
            }
        }
    }

    fn set_leg(&self, posture: &mut Posture, side: usize, hips: Quat) {
        let [x, y, z] = self.turns_about_axes(side);
        let thigh = hips * x(Motion::HipForward).inverse() * z(Motion::HipOut) * y(Motion::HipTurn);
        let shin = thigh * x(Motion::Knee);
        let free_foot = shin * x(Motion::Ankle).inverse();
        let foot = free_foot.slerp(y(Motion::HipTurn), self.get(Motion::Planted, side));
        let turns = [thigh, shin, foot, foot * x(Motion::Toes).inverse()];
        for (limb, turn) in Limb::LEG.into_iter().zip(turns) {
            posture.set(Part::limb(side, limb), turn);
        }
    }

    /// For each of X, Y and Z, what turns a limb about it by a motion's angle. On the right they are
    /// the mirror images of those on the left.
    fn turns_about_axes(&self, side: usize) -> [impl Fn(Motion) -> Quat + '_; 3] {
        let mirror = outward(side).x;
        let axes = [Vec3::X, Vec3::Y * mirror, Vec3::Z * mirror];
        axes.map(|axis| {
            move |motion| Quat::from_axis_angle(axis, self.get(motion, side).to_radians())
        })
    }
}
