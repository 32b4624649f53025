//! The landmarks of the arms, hands, legs and feet. A `side` is 0 for the left and 1 for the right.

use glam::{Vec2, Vec3};

use super::{BodyPath, Landmark, Limbs, MeasuredBody, Zones, bisect, heading, reach};
use crate::rig::Region::*;

/// An arm has left the trunk where its inner skin is no further from its axis than this many times
/// the arm's half thickness lower down.
const FREE_OF_TRUNK: f32 = 1.45;

impl MeasuredBody {
    /// Measures every path on one side.
    pub(super) fn limbs(&self, side: usize) -> Limbs {
        let arm = self.arm(side);
        let leg = self.leg(side);
        let fingers = self.fingers(side, &arm);
        let grip = self.grip(side, &arm);
        Limbs { arm, fingers, grip, leg, sole: self.sole(side) }
    }

    /// The unit direction from the body's middle out to one side.
    fn outward(&self, side: usize) -> Vec3 {
        self.humanoid.left * [1.0, -1.0][side]
    }

    /// The digit that starts nearest the wrist, if there are others.
    fn thumb(&self, side: usize) -> Option<usize> {
        let wrist = self.joint(self.humanoid.sides[side].hand);
        let digits = &self.digits[side];
        let from_wrist = |&digit: &usize| self.joint(digits[digit][0]).distance(wrist);
        let nearest = (0..digits.len()).min_by(|a, b| from_wrist(a).total_cmp(&from_wrist(b)));
        nearest.filter(|_| digits.len() > 1)
    }

    /// The positions of the fingers' first joints, and the zones of the fingers and the palm. The
    /// thumb is left out.
    fn knuckles(&self, side: usize) -> (Vec<Vec3>, Zones) {
        let fingers = (0..self.digits[side].len()).filter(|&digit| Some(digit) != self.thumb(side));
        let zones = fingers.clone().map(|digit| Zones::digit(side, digit));
        let zones = zones.fold(Zones::of(&[Hand], Some(side)), |all, zone| all | zone);
        (fingers.map(|digit| self.joint(self.digits[side][digit][0])).collect(), zones)
    }

    /// The path from the collar down an arm to the fingertips.
    fn arm(&self, side: usize) -> BodyPath {
        let bones = self.humanoid.sides[side];
        let [shoulder, elbow, wrist] =
            [bones.upper_arm, bones.forearm, bones.hand].map(|b| self.joint(b));
        let upper = heading(shoulder, elbow);
        let lower = heading(elbow, wrist);
        // The knuckles are at the fingers' first joints, or halfway along a hand that has none.
        let (roots, hand) = self.knuckles(side);
        let furthest = |a: &Vec3, b: &Vec3| a.distance(wrist).total_cmp(&b.distance(wrist));
        let tip = self.points_in(hand).max_by(furthest).unwrap_or(wrist + lower * 150.0 * self.mm);
        let knuckles = match roots.len() {
            0 => wrist + lower * (tip - wrist).dot(lower) / 2.0,
            count => roots.iter().sum::<Vec3>() / count as f32,
        };
        let palm = heading(wrist, knuckles);

        let mut path = BodyPath {
            landmarks: Vec::new(),
            quarter: self.humanoid.forward,
            mirrored: side == 1,
            zones: Zones::of(&[Chest, Waist, Clavicle, UpperArm, Forearm], Some(side)) | hand,
            bulge: 1.7,
        };
        // Measure the arm where it is clear of the trunk, then walk up it until it no longer is:
        // that is the armpit.
        let girth = self.measure_landmark(&path, "armpit", shoulder.lerp(elbow, 0.7), upper);
        let beside = girth.centre - shoulder.lerp(elbow, 0.7);
        let inward = -path.frame_of(girth).middle;
        let centre_at = |share: f32| shoulder.lerp(elbow, share) + beside;
        let is_free = |&share: &f32| {
            let depth = self.depth(path.zones, centre_at(share), inward);
            depth.is_some_and(|depth| depth < FREE_OF_TRUNK * girth.half.x)
        };
        let shares = (3..=30).rev().map(|step| step as f32 / 50.0);
        let armpit = centre_at(shares.take_while(is_free).last().unwrap_or(0.6));
        // Above the armpit no ray can tell arm from trunk, so those landmarks are scaled from
        // below.
        let out = self.outward(side);
        let inboard = shoulder - out * self.off_centre(shoulder).abs() / 2.0;
        let knuckles = self.measure_landmark(&path, "knuckles", knuckles, palm);
        let fingertips = knuckles.centre + palm * (tip - knuckles.centre).dot(palm).max(self.mm);
        path.landmarks = vec![
            Landmark { name: "collar", centre: inboard, axis: out, half: girth.half * 1.5 },
            Landmark {
                name: "shoulder",
                centre: centre_at(0.0),
                axis: bisect(out, upper),
                half: girth.half * 1.2,
            },
            Landmark { centre: armpit, ..girth },
            self.measure_landmark(&path, "elbow", elbow, bisect(upper, lower)),
            self.measure_landmark(&path, "wrist", wrist, bisect(lower, palm)),
            knuckles,
            Landmark { name: "fingertips", centre: fingertips, ..knuckles },
        ];
        path
    }

    /// A path down each digit, or one down the whole hand if the rig has no fingers.
    fn fingers(&self, side: usize, arm: &BodyPath) -> Vec<BodyPath> {
        let finger = |mut joints: Vec<Vec3>, zones: Zones, toward: Vec3| {
            let last = joints[joints.len() - 1];
            let toward = joints.iter().rev().nth(1).map_or(toward, |&before| heading(before, last));
            let tip = last + toward * reach(self.points_in(zones), last, toward).max(self.mm);
            // A finger has four landmarks, so a shorter chain gets evenly spaced joints up to its
            // tip.
            let lacking = 3 - joints.len();
            joints
                .extend((1..=lacking + 1).map(|i| last.lerp(tip, i as f32 / (lacking + 1) as f32)));
            let [first, second, third] = [0, 1, 2].map(|i| heading(joints[i], joints[i + 1]));
            let mut path = BodyPath { zones, bulge: 1.4, ..arm.clone() };
            let middle = self.measure_landmark(&path, "joint", joints[1], bisect(first, second));
            let end = self.measure_landmark(&path, "last_joint", joints[2], bisect(second, third));
            path.landmarks = vec![
                Landmark { name: "knuckle", centre: joints[0], axis: first, ..middle },
                middle,
                end,
                Landmark { name: "tip", centre: tip + end.centre - joints[2], axis: third, ..end },
            ];
            path
        };
        let knuckles = arm.landmarks[arm.landmarks.len() - 2];
        if self.digits[side].is_empty() {
            return vec![finger(
                vec![knuckles.centre],
                Zones::of(&[Hand], Some(side)),
                knuckles.axis,
            )];
        }
        let digit = |(digit, chain): (usize, &Vec<usize>)| {
            let joints = chain.iter().map(|&bone| self.joint(bone)).collect();
            finger(joints, Zones::digit(side, digit), knuckles.axis)
        };
        self.digits[side].iter().enumerate().map(digit).collect()
    }

    /// The path of something held: through the closed fist, from the little finger out past the
    /// thumb.
    fn grip(&self, side: usize, arm: &BodyPath) -> BodyPath {
        let hand = arm.frame_of(arm.landmarks[arm.landmarks.len() - 2]);
        // The hand is thinnest through the palm, which faces down or back in a rest pose.
        let (palm, axis, thick) = if hand.half.x <= hand.half.y {
            (-hand.middle, hand.quarter, hand.half.x)
        } else {
            (hand.quarter, hand.middle, hand.half.y)
        };
        let centre = hand.centre + palm * (thick + 14.0 * self.mm) - hand.axis * 10.0 * self.mm;
        let grip = Landmark { name: "grip", centre, axis, half: Vec2::splat(self.mm) };
        let guard = centre + axis * (hand.half.max_element() + 12.0 * self.mm);
        let landmarks = vec![grip, Landmark { name: "guard", centre: guard, ..grip }];
        BodyPath {
            landmarks,
            quarter: hand.axis,
            zones: Zones::of(&[Hand], Some(side)),
            ..arm.clone()
        }
    }

    /// The path from a hip down the leg, round the heel and along the foot to the toe.
    fn leg(&self, side: usize) -> BodyPath {
        let bones = self.humanoid.sides[side];
        let [hip, knee, ankle] = [bones.thigh, bones.shin, bones.foot].map(|bone| self.joint(bone));
        let upper = heading(hip, knee);
        let lower = heading(knee, ankle);
        let mut path = BodyPath {
            landmarks: Vec::new(),
            quarter: self.outward(side),
            mirrored: side == 0,
            zones: Zones::of(&[Hips, Thigh, Shin, Foot], Some(side)),
            bulge: 1.7,
        };
        // A ray down from between the hips finds the crotch. The thigh is measured a little lower,
        // where it is clear of the other.
        let pelvis = hip - self.humanoid.left * self.off_centre(hip);
        let drop = self.depth(Zones::of(&[Hips, Thigh], None), pelvis, Vec3::NEG_Y).unwrap_or(0.0);
        let share = (drop / hip.distance(knee).max(self.mm)).clamp(0.08, 0.45);
        let thigh = hip.lerp(knee, share + 0.12);
        let girth = self.measure_landmark(&path, "crotch", thigh, upper);
        let beside = girth.centre - thigh;

        let foot = self.footprint(side);
        let ground = foot.centre.y;
        // Some rigs put the ankle joint almost on the ground, where a level ring would take in the
        // whole foot.
        let short = (ground + 0.19 * hip.distance(knee) - ankle.y).max(0.0);
        let ankle = self.measure_landmark(&path, "ankle", ankle - lower * short, lower);
        let tall = ankle.centre.y - ground;
        let ahead = foot.axis;
        let length = 2.0 * foot.half.x;
        // A place `share` of the way from heel to toe, and `up` of the way from ground to ankle.
        let along = |share: f32, up: f32| {
            foot.centre + ahead * (share - 0.5) * length + Vec3::Y * up * tall
        };
        let heel = Landmark {
            name: "heel",
            centre: along(0.3, 0.55),
            axis: bisect(Vec3::NEG_Y, ahead),
            half: Vec2::new(0.9 * tall, 0.8 * foot.half.y),
        };
        let arch = self.measure_landmark(&path, "arch", along(0.53, 0.3), ahead);
        let ball = self.measure_landmark(&path, "ball", along(0.75, 0.17), ahead);
        path.landmarks = vec![
            Landmark { name: "hip", centre: hip + beside, ..girth },
            Landmark { centre: hip.lerp(knee, share) + beside, ..girth },
            self.measure_landmark(&path, "knee", knee, bisect(upper, lower)),
            ankle,
            heel,
            arch,
            ball,
            Landmark {
                name: "toe",
                centre: (ball.centre + ahead * 0.25 * length).with_y(ground + 0.15 * tall),
                ..ball
            },
        ];
        path
    }

    /// The middle of the foot on the ground, the way it points, and its half length and width.
    fn footprint(&self, side: usize) -> Landmark {
        let bones = self.humanoid.sides[side];
        let ankle = self.joint(bones.foot);
        let toes =
            bones.toes.and_then(|toes| (self.joint(toes) - ankle).with_y(0.0).try_normalize());
        let ahead = toes.unwrap_or(self.humanoid.forward);
        let across = Vec3::Y.cross(ahead);
        let skin = self.points_in(Zones::of(&[Foot], Some(side)));
        let [front, back, one, other, down] = [ahead, -ahead, across, -across, Vec3::NEG_Y]
            .map(|way| reach(skin.clone(), ankle, way));
        let centre =
            ankle + (ahead * (front - back) + across * (one - other)) / 2.0 - Vec3::Y * down;
        let half = (Vec2::new(front + back, one + other) / 2.0).max(Vec2::splat(self.mm));
        Landmark { name: "ground", centre, axis: ahead, half }
    }

    /// The path of a sole: straight up through the footprint.
    fn sole(&self, side: usize) -> BodyPath {
        let print = self.footprint(side);
        let ground = Landmark { axis: Vec3::Y, ..print };
        let height = self.joint(self.humanoid.sides[side].foot).y.max(print.centre.y + self.mm);
        BodyPath {
            landmarks: vec![
                ground,
                Landmark { name: "ankle", centre: print.centre.with_y(height), ..ground },
            ],
            quarter: Vec3::Y.cross(print.axis) * [1.0, -1.0][side],
            mirrored: side == 1,
            zones: Zones::of(&[Foot], Some(side)),
            bulge: 2.0,
        }
    }
}
