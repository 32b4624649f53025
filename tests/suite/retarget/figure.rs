//! A figure made of tubes, rigged in any of the ways that makers rig one.

use std::f32::consts::TAU;

use muslin::glam::{Affine3A, Quat, Vec3};
use muslin::outfit::Model;
use muslin::rig::{Bone, Clip, Interpolation, Skeleton, Target, Track, Transform, Weights};

use crate::shapes::Shape;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Names {
    Mixamo,
    Unreal,
    /// `Bone.001` and so on, which leaves only the shape to go by.
    Numbered,
    /// Both sides have the same names.
    Sideless,
}

#[derive(Debug, Clone, Copy)]
pub struct Figure {
    pub names: Names,
    /// How many degrees the arms rest below level, and the elbows are bent forward.
    pub droop: f32,
    pub elbow: f32,
    /// With some degrees of roll, each bone's Y runs along it. With none, bones keep the world's axes.
    pub roll: Option<f32>,
    /// How the whole figure is turned from facing +Z, and its file's units to the metre.
    pub turn: Quat,
    pub unit: f32,
    pub spine_bones: usize,
    pub has_twist_bones: bool,
    pub has_fingers: bool,
    /// Whether the arms and legs hang from the root, as in a rig that was exported without its controls.
    pub is_flat: bool,
    pub shin_length: f32,
    pub trunk_radius: f32,
}

pub const PLAIN: Figure = Figure {
    names: Names::Mixamo,
    droop: 0.0,
    elbow: 0.0,
    roll: None,
    turn: Quat::IDENTITY,
    unit: 1.0,
    spine_bones: 3,
    has_twist_bones: false,
    has_fingers: true,
    is_flat: false,
    shin_length: 0.42,
    trunk_radius: 0.12,
};

/// One bone, and the tube of skin round it, before the figure is turned and scaled.
struct Segment {
    /// Its Unreal name, which tests know it by.
    key: String,
    mixamo: String,
    parent: Option<usize>,
    head: Vec3,
    tail: Vec3,
    radius: f32,
    /// Its turn from a T-pose.
    rest_turn: Quat,
}

impl Figure {
    fn segments(&self) -> Vec<Segment> {
        let mut all: Vec<Segment> = Vec::new();
        let mut add = |names: [String; 2], parent, head, length: Vec3, radius, rest_turn: Quat| {
            let [key, mixamo] = names;
            all.push(Segment {
                key,
                mixamo,
                parent,
                head,
                tail: head + rest_turn * length,
                radius,
                rest_turn,
            });
            (Some(all.len() - 1), head + rest_turn * length)
        };
        let centre = |key: &str, mixamo: &str| [key.to_owned(), mixamo.to_owned()];
        let still = Quat::IDENTITY;
        let hips_at = Vec3::Y * (self.shin_length + 0.52);
        let (root, _) = add(centre("root", "Root"), None, Vec3::ZERO, Vec3::Y * 0.1, 0.0, still);
        let (hips, mut at) =
            add(centre("pelvis", "Hips"), root, hips_at, Vec3::Y * 0.1, self.trunk_radius, still);
        let mut chest = hips;
        for bone in 1..=self.spine_bones {
            let names = [format!("spine_{bone:02}"), format!("Spine{bone}")];
            (chest, at) = add(
                names,
                chest,
                at,
                Vec3::Y * 0.45 / self.spine_bones as f32,
                self.trunk_radius,
                still,
            );
        }
        let (neck, head_at) =
            add(centre("neck_01", "Neck"), chest, at, Vec3::Y * 0.08, 0.05, still);
        add(centre("head", "Head"), neck, head_at, Vec3::Y * 0.22, 0.09, still);

        for (suffix, prefix, sign) in [("l", "Left", 1.0), ("r", "Right", -1.0)] {
            let side =
                |key: &str, mixamo: &str| [format!("{key}_{suffix}"), format!("{prefix}{mixamo}")];
            let out = Vec3::X * sign;
            let upper = Quat::from_rotation_z(-sign * self.droop.to_radians());
            let lower = upper * Quat::from_rotation_y(-sign * self.elbow.to_radians());
            let shoulder = at + out * (self.trunk_radius + 0.07) - Vec3::Y * 0.06;
            let parent = if self.is_flat { root } else { chest };
            let (arm, elbow) =
                add(side("upperarm", "Arm"), parent, shoulder, out * 0.28, 0.04, upper);
            let (forearm, wrist) =
                add(side("lowerarm", "ForeArm"), arm, elbow, out * 0.26, 0.035, lower);
            if self.has_twist_bones {
                add(
                    side("lowerarm_twist_01", "ForeArmTwist"),
                    forearm,
                    elbow.midpoint(wrist),
                    out * 0.13,
                    0.036,
                    lower,
                );
            }
            let (hand, knuckles) =
                add(side("hand", "Hand"), forearm, wrist, out * 0.09, 0.025, lower);
            let fingers = ["Thumb", "Index", "Middle", "Ring", "Pinky"];
            for (index, finger) in fingers.into_iter().enumerate().filter(|_| self.has_fingers) {
                let back = if index == 0 { 0.06 } else { 0.0 };
                let mut joint = (
                    hand,
                    knuckles + lower * (Vec3::Z * (0.05 - 0.02 * index as f32) - out * back),
                );
                for bone in 1..=3 {
                    let names = side(
                        &format!("{}_{bone:02}", finger.to_lowercase()),
                        &format!("Hand{finger}{bone}"),
                    );
                    joint = add(names, joint.0, joint.1, out * 0.03, 0.007, lower);
                }
            }

            let parent = if self.is_flat { root } else { hips };
            let hip = hips_at + out * 0.1 - Vec3::Y * 0.02;
            let (thigh, knee) =
                add(side("thigh", "UpLeg"), parent, hip, Vec3::Y * -0.42, 0.07, still);
            let (shin, ankle) =
                add(side("calf", "Leg"), thigh, knee, Vec3::Y * -self.shin_length, 0.05, still);
            let (foot, ball) =
                add(side("foot", "Foot"), shin, ankle, Vec3::new(0.0, -0.06, 0.13), 0.02, still);
            add(side("ball", "ToeBase"), foot, ball, Vec3::Z * 0.06, 0.02, still);
        }
        all
    }

    fn world_from_figure(&self) -> Affine3A {
        Affine3A::from_quat(self.turn) * Affine3A::from_scale(Vec3::splat(self.unit))
    }

    /// The index of the bone that Unreal would call `key`.
    pub fn bone(&self, key: &str) -> usize {
        self.segments().iter().position(|segment| segment.key == key).unwrap()
    }

    pub fn skeleton(&self) -> Skeleton {
        let segments = self.segments();
        let world = |segment: &Segment| {
            let along = (segment.rest_turn.inverse() * (segment.tail - segment.head)).normalize();
            let rotation = self.roll.map_or(Quat::IDENTITY, |roll| {
                self.turn
                    * segment.rest_turn
                    * Quat::from_rotation_arc(Vec3::Y, along)
                    * Quat::from_rotation_y(roll.to_radians())
            });
            Affine3A::from_rotation_translation(
                rotation,
                self.world_from_figure().transform_point3(segment.head),
            )
        };
        let bone = |(index, segment): (usize, &Segment)| {
            let name = match self.names {
                Names::Mixamo => format!("mixamorig:{}", segment.mixamo),
                Names::Unreal => segment.key.clone(),
                Names::Numbered => format!("Bone.{index:03}"),
                Names::Sideless => segment.mixamo.replace("Left", "").replace("Right", ""),
            };
            let above =
                segment.parent.map_or(Affine3A::IDENTITY, |parent| world(&segments[parent]));
            let rest = Transform::from_affine(above.inverse() * world(segment));
            Bone { name, parent: segment.parent, rest, is_joint: true }
        };
        Skeleton::new(segments.iter().enumerate().map(bone).collect(), Vec::new()).unwrap()
    }

    /// A tube round each bone whose key `is_covered`, `gap` metres off the skin.
    pub fn tubes(&self, name: &str, gap: f32, is_covered: impl Fn(&str) -> bool) -> Model {
        let skeleton = self.skeleton();
        let mut model =
            Model { name: name.to_owned(), skeleton: skeleton.clone(), ..Model::default() };
        for (bone, segment) in self.segments().iter().enumerate() {
            if segment.radius == 0.0 || !is_covered(&segment.key) {
                continue;
            }
            let along = (segment.rest_turn.inverse() * (segment.tail - segment.head)).normalize();
            let frame = segment.rest_turn * Quat::from_rotation_arc(Vec3::Y, along);
            let tube = Shape::grid(4, 8, |share, round| {
                let (sine, cosine) = (round.fract() * TAU).sin_cos();
                // The ends stop short, so that no two tubes are welded together.
                let core = segment.head.lerp(segment.tail, 0.02 + 0.96 * share);
                let point = core + frame * Vec3::new(cosine, 0.0, sine) * (segment.radius + gap);
                self.world_from_figure().transform_point3(point)
            });
            model.meshes.extend(tube.model(name, &skeleton, |_| Weights::only(bone)).meshes);
        }
        model
    }

    pub fn body(&self) -> Model {
        self.tubes("body", 0.0, |_| true)
    }

    /// A file with only a clip. `pose_at` takes the time and a bone's key, and gives the bone's turn on
    /// its parent from a T-pose, in the axes of a figure that faces +Z. `lift` raises the hips.
    pub fn acting(
        &self,
        seconds: f32,
        pose_at: impl Fn(f32, &str) -> Quat,
        lift: impl Fn(f32) -> f32,
    ) -> Model {
        let skeleton = self.skeleton();
        let segments = self.segments();
        let times: Vec<f32> =
            (0..=(seconds * 30.0) as usize).map(|frame| frame as f32 / 30.0).collect();
        let world_turn = |bone: usize, time: f32| {
            let turn = skeleton
                .lineage(bone)
                .fold(Quat::IDENTITY, |below, above| pose_at(time, &segments[above].key) * below);
            let rest = Transform::from_affine(skeleton.rest().world_from_bone[bone]).rotation;
            self.turn * turn * segments[bone].rest_turn.inverse() * self.turn.inverse() * rest
        };
        let track = |target, value: &dyn Fn(f32) -> _| Track {
            target,
            interpolation: Interpolation::Linear,
            times: times.clone(),
            values: times.iter().map(|&time| value(time)).collect(),
        };
        let mut tracks = Vec::new();
        for (bone, segment) in segments.iter().enumerate() {
            let Some(parent) = segment.parent else { continue };
            tracks.push(track(Target::Rotation(bone), &|time| {
                (world_turn(parent, time).inverse() * world_turn(bone, time)).into()
            }));
        }
        let hips = self.bone("pelvis");
        let root_from_figure =
            skeleton.rest().world_from_bone[0].inverse() * self.world_from_figure();
        tracks.push(track(Target::Translation(hips), &|time| {
            root_from_figure
                .transform_point3(segments[hips].head + Vec3::Y * lift(time))
                .extend(0.0)
        }));
        let clips = vec![Clip { name: "act".into(), duration: seconds, tracks }];
        Model { name: "moves".into(), skeleton, clips, ..Model::default() }
    }

    /// A second of marching on the right leg, with the arms swinging and the back bent and turned.
    pub fn marching(&self) -> Model {
        let spine_bones = self.spine_bones as f32;
        let pose_at = |time: f32, key: &str| match key {
            "thigh_l" => Quat::from_rotation_x(-1.2 * time),
            "calf_l" => Quat::from_rotation_x(1.4 * time),
            "upperarm_l" => Quat::from_rotation_x(time) * Quat::from_rotation_z(-1.2),
            "upperarm_r" => Quat::from_rotation_x(-time) * Quat::from_rotation_z(1.2),
            "lowerarm_r" => Quat::from_rotation_y(1.5 * time),
            _ if key.starts_with("spine") => {
                Quat::from_scaled_axis(Vec3::new(0.5, 0.4, 0.0) * time / spine_bones)
            }
            _ => Quat::IDENTITY,
        };
        self.acting(1.0, pose_at, |_| 0.0)
    }
}

/// Figures that each differ from the plain one in several of the ways that real rigs do.
pub fn other_makers() -> Vec<Figure> {
    let about_face = Quat::from_rotation_y(TAU / 2.0);
    vec![
        Figure { droop: 45.0, ..PLAIN },
        Figure { turn: about_face, ..PLAIN },
        Figure {
            names: Names::Unreal,
            droop: 50.0,
            elbow: 40.0,
            roll: Some(90.0),
            spine_bones: 5,
            has_twist_bones: true,
            ..PLAIN
        },
        Figure {
            names: Names::Numbered,
            roll: Some(0.0),
            unit: 100.0,
            spine_bones: 2,
            has_fingers: false,
            ..PLAIN
        },
        Figure {
            names: Names::Unreal,
            turn: Quat::from_rotation_y(TAU / 4.0),
            droop: 30.0,
            shin_length: 0.25,
            ..PLAIN
        },
    ]
}
