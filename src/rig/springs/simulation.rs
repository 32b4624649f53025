//! Swinging spring bones through a clip, by the Verlet steps of the VRMC_springBone specification.

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::{Collider, ColliderShape, SpringJoint, made_up_tail};
use crate::rig::{Clip, Interpolation, Pose, Skeleton, Target, Track};

/// Drag is a share of each step, so the rate is part of the result. Avatars are tuned at this one.
const STEPS_PER_SECOND: f32 = 60.0;

/// A clip's first pose is held for this many steps before it starts, so that chains hang as they
/// would by then. A chain with a tenth for its drag has lost all but a five-hundredth of its swing.
const SETTLING_STEPS: usize = 120;

/// One spring bone while it swings.
struct Pendulum {
    joint: SpringJoint,
    centre: Option<usize>,
    colliders: Vec<Collider>,
    /// Where the bone ends, in its own space.
    own_tail: Vec3,
    /// Where its end is and was a step ago, in the centre's space. There is none before the first step.
    tails: Option<[Vec3; 2]>,
}

impl Clip {
    /// This clip with a track for each spring bone of its skeleton. A bone that the clip itself turns
    /// is left to its keys, since its animator has already said how it swings.
    pub(crate) fn with_springs_swung(mut self, skeleton: &Skeleton) -> Self {
        let mut pendulums = pendulums(skeleton, &self);
        let step_count = (self.duration * STEPS_PER_SECOND).ceil() as usize + 1;
        let times: Vec<f32> = (0..step_count).map(|step| step as f32 / STEPS_PER_SECOND).collect();
        let mut turns: Vec<Vec<Vec4>> = vec![Vec::new(); pendulums.len()];
        let mut pose = Pose::default();
        if pendulums.is_empty() {
            return self;
        }
        self.sample(skeleton, 0.0, &mut pose);
        for _ in 0..SETTLING_STEPS {
            step(skeleton, &mut pendulums, &mut pose);
        }
        for &seconds in &times {
            self.sample(skeleton, seconds, &mut pose);
            step(skeleton, &mut pendulums, &mut pose);
            for (turns, pendulum) in turns.iter_mut().zip(&pendulums) {
                turns.push(pose.local[pendulum.joint.bone].rotation.into());
            }
        }
        self.tracks.extend(pendulums.iter().zip(turns).map(|(pendulum, values)| Track {
            target: Target::Rotation(pendulum.joint.bone),
            interpolation: Interpolation::Linear,
            times: times.clone(),
            values,
        }));
        self
    }
}

/// The spring bones that a clip leaves free, parents first.
fn pendulums(skeleton: &Skeleton, clip: &Clip) -> Vec<Pendulum> {
    let springs = skeleton.springs();
    let rest = skeleton.rest();
    let is_keyed = |bone: usize| {
        clip.tracks.iter().any(|track| track.target == Target::Rotation(bone) && track.varies())
    };
    let mut pendulums = Vec::new();
    for spring in &springs.springs {
        let groups = spring.collider_groups.iter().map(|&group| &springs.collider_groups[group]);
        let colliders: Vec<Collider> = groups.flat_map(|group| group.colliders.clone()).collect();
        for chain in &spring.chains {
            let mut tails = chain.bones().skip(1);
            for &joint in &chain.joints {
                let own_from_world = rest.world_from_bone[joint.bone].inverse();
                let own_tail = match tails.next() {
                    Some(tail) => own_from_world.transform_point3(rest.position(tail)),
                    None => made_up_tail(skeleton, joint.bone),
                };
                if own_tail.try_normalize().is_some() && !is_keyed(joint.bone) {
                    pendulums.push(Pendulum {
                        joint,
                        centre: spring.centre,
                        colliders: colliders.clone(),
                        own_tail,
                        tails: None,
                    });
                }
            }
        }
    }
    pendulums.sort_by_key(|pendulum| pendulum.joint.bone);
    pendulums.dedup_by_key(|pendulum| pendulum.joint.bone);
    pendulums
}

/// Moves every pendulum on by one step, and turns its bone in the pose.
fn step(skeleton: &Skeleton, pendulums: &mut [Pendulum], pose: &mut Pose) {
    let mut waiting = pendulums.iter_mut().peekable();
    for (index, bone) in skeleton.bones().iter().enumerate() {
        let parent = bone.parent.map_or(Affine3A::IDENTITY, |parent| pose.world_from_bone[parent]);
        if let Some(pendulum) = waiting.next_if(|pendulum| pendulum.joint.bone == index) {
            pose.local[index].rotation = bone.rest.rotation;
            let unswung = parent * pose.local[index].to_affine();
            let turn = pendulum.swing(unswung, pose);
            pose.local[index].rotation *= turn;
        }
        pose.world_from_bone[index] = parent * pose.local[index].to_affine();
    }
}

impl Pendulum {
    /// Takes one step, and returns the bone's turn from `unswung`, which is its matrix with no turn.
    fn swing(&mut self, unswung: Affine3A, pose: &Pose) -> Quat {
        let SpringJoint { stiffness, drag, gravity, gravity_direction, hit_radius, .. } =
            self.joint;
        let world_from_centre =
            self.centre.map_or(Affine3A::IDENTITY, |centre| pose.world_from_bone[centre]);
        let centre_from_world = world_from_centre.inverse();
        let head = Vec3::from(unswung.translation);
        let reach = unswung.transform_vector3(self.own_tail);
        let at_length = |tail: Vec3| head + (tail - head).normalize_or_zero() * reach.length();
        let [now, before] =
            self.tails.unwrap_or([centre_from_world.transform_point3(head + reach); 2]);

        let coasted = world_from_centre.transform_point3(now + (now - before) * (1.0 - drag));
        let pull = reach.normalize_or_zero() * stiffness + gravity_direction * gravity;
        let mut tail = at_length(coasted + pull / STEPS_PER_SECOND);
        for collider in &self.colliders {
            if let Some(push) = collider.push(pose, tail, hit_radius) {
                tail = at_length(tail + push);
            }
        }

        // A clip that scales a bone to nothing leaves no direction, and the chain then starts afresh.
        let next = centre_from_world.transform_point3(tail);
        let toward = unswung.inverse().transform_point3(tail).try_normalize();
        self.tails = (next.is_finite() && toward.is_some()).then_some([next, now]);
        let axis = self.own_tail.normalize();
        toward.map_or(Quat::IDENTITY, |toward| Quat::from_rotation_arc(axis, toward))
    }
}

impl Collider {
    /// The shortest move that takes a ball clear of this collider, if it is not clear.
    fn push(&self, pose: &Pose, ball: Vec3, ball_radius: f32) -> Option<Vec3> {
        let world_from_bone = &pose.world_from_bone[self.bone];
        let start = world_from_bone.transform_point3(self.offset);
        let (outward, gap) = match self.shape {
            ColliderShape::Plane { normal } => {
                let outward = world_from_bone.matrix3.inverse().transpose() * normal;
                let outward = outward.normalize_or_zero();
                (outward, (ball - start).dot(outward))
            }
            ColliderShape::Round { radius, tail, inside } => {
                let end = tail.map_or(start, |tail| world_from_bone.transform_point3(tail));
                let line = end - start;
                let along = (ball - start).dot(line) / line.length_squared().max(f32::MIN_POSITIVE);
                let away = ball - start.lerp(end, along.clamp(0.0, 1.0));
                let sign = if inside { -1.0 } else { 1.0 };
                (away.normalize_or_zero() * sign, (away.length() - radius) * sign)
            }
        };
        (gap < ball_radius).then(|| outward * (ball_radius - gap))
    }
}
