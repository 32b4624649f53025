//! The landmarks of the trunk and the head.

use glam::Vec3;

use super::{BodyPath, Landmark, Limbs, MeasuredBody, Zones, bisect, heading, reach};
use crate::rig::Region::*;

/// The neck starts at the lowest place that is no wider than this many times the neck's narrowest.
const NECK_FLARE: f32 = 1.22;

/// Skin further to the side than this many times the skull's half width is an ear's.
const EARS_START: f32 = 1.08;

/// How far from the hips to the armpits the waist, the ribs and the chest are.
const TORSO_SHARES: [(&str, f32); 3] = [("waist", 0.33), ("ribs", 0.62), ("chest", 0.87)];

impl MeasuredBody {
    /// The path up the body's middle, from the ankles to the head. `sides` give the heights of the
    /// armpits and of the legs' landmarks.
    pub(super) fn trunk(&self, sides: &[Limbs; 2]) -> BodyPath {
        let mut path = BodyPath {
            landmarks: Vec::new(),
            quarter: self.humanoid.left,
            mirrored: false,
            zones: Zones::of(&[Neck, Chest, Waist, Hips, Clavicle, UpperArm, Thigh, Shin], None),
            bulge: 3.0,
        };
        let centred = |point: Vec3| point - self.humanoid.left * self.off_centre(point);
        let level = |landmark: Landmark| Landmark { centre: centred(landmark.centre), ..landmark };
        let on_leg = |name: &str| {
            sides[0].leg.landmark(name).map_or(Vec3::ZERO, |frame| centred(frame.centre))
        };
        let pelvis = centred(self.joint(self.humanoid.sides[0].thigh));
        let hips = level(self.measure_landmark(&path, "hips", pelvis, Vec3::Y));
        let collar = level(self.collar(&path));

        // Find the share of the way up the spine that is level with the armpits.
        let spine = self.spine(hips.centre, collar.centre);
        let armpit = sides[0].arm.landmark("armpit").map_or(collar.centre, |arm| {
            let depth = self.depth(sides[0].arm.zones, arm.centre, -arm.middle);
            arm.centre - arm.middle * depth.unwrap_or(arm.half.x)
        });
        let nearness = |&share: &f32| {
            (armpit - spine(share)).dot(heading(spine(share - 0.2), spine(share + 0.2))).abs()
        };
        let shares = (50..=90).map(|percent| percent as f32 / 100.0);
        let top = shares.min_by(|a, b| nearness(a).total_cmp(&nearness(b))).unwrap_or(0.75);
        // Rings are level at the hips, and lean with the spine from halfway up.
        let axis_at = |share: f32| {
            let leaning = heading(spine(share - 0.35), spine(share + 0.35));
            Vec3::Y.lerp(leaning, (2.0 * share).min(1.0)).normalize()
        };
        let torso = TORSO_SHARES.map(|(name, share)| {
            level(self.measure_landmark(
                &path,
                name,
                centred(spine(share * top)),
                axis_at(share * top),
            ))
        });
        let chest = torso[2];
        let rise = (spine(top) - chest.centre).dot(chest.axis).max(self.mm);

        // Below the hips the path drops straight down between the legs, for skirts.
        let below = |name| Landmark {
            name,
            centre: hips.centre.with_y(on_leg(name).y.min(hips.centre.y - self.mm)),
            ..hips
        };
        let head = (self.joint(self.humanoid.head) - collar.centre).dot(collar.axis);
        path.landmarks = vec![below("ankle"), below("knee"), below("crotch"), hips];
        path.landmarks.extend(torso);
        path.landmarks.extend([
            Landmark { name: "armpit", centre: chest.centre + chest.axis * rise, ..chest },
            collar,
            Landmark {
                name: "head",
                centre: collar.centre + collar.axis * head.max(20.0 * self.mm),
                ..collar
            },
        ]);
        path
    }

    /// The backbone as a function of the share of the way from the hips to the collar.
    fn spine(&self, hips: Vec3, collar: Vec3) -> impl Fn(f32) -> Vec3 + use<> {
        let skeleton = self.body.skeleton();
        let humanoid = &self.humanoid;
        let back = skeleton.lineage(humanoid.chest).take_while(|&bone| bone != humanoid.hips);
        let mut line: Vec<Vec3> = back.map(|bone| self.joint(bone)).collect();
        line.retain(|joint| (hips.y..collar.y).contains(&joint.y));
        line.extend([hips, collar]);
        line.sort_by(|a, b| a.y.total_cmp(&b.y));
        move |share: f32| {
            let length: f32 = line.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
            let mut left = share.clamp(0.0, 1.0) * length;
            for pair in line.windows(2) {
                if left < pair[0].distance(pair[1]) {
                    return pair[0].move_towards(pair[1], left);
                }
                left -= pair[0].distance(pair[1]);
            }
            collar
        }
    }

    /// Where the neck leaves the shoulders.
    fn collar(&self, trunk: &BodyPath) -> Landmark {
        let humanoid = &self.humanoid;
        let chest = self.joint(humanoid.chest);
        let head = self.joint(humanoid.head);
        let shoulders = self.joint(humanoid.sides[0].upper_arm).y;
        let root =
            humanoid.neck.map_or(chest.with_y(shoulders.min(head.y - self.mm)), |n| self.joint(n));
        // A neckline is lower at the throat than at the nape, however upright the neck is.
        let axis = bisect(heading(root, head), (Vec3::Y + 0.35 * humanoid.forward).normalize());
        let zones = trunk.zones | Zones::of(&[Head], None);
        // Walk up the neck, measuring its half width, to where it has stopped narrowing.
        let places: Vec<Vec3> = (-4..=20).map(|step| root.lerp(head, step as f32 / 20.0)).collect();
        let width = |&place: &Vec3| self.depth(zones, place, humanoid.left).unwrap_or(f32::MAX);
        let widths: Vec<f32> = places.iter().map(width).collect();
        let narrowest = widths.iter().copied().fold(f32::MAX, f32::min);
        let base = widths.iter().position(|width| width / NECK_FLARE <= narrowest).unwrap_or(0);
        let neck = BodyPath { zones, ..trunk.clone() };
        let mut collar = self.measure_landmark(&neck, "collar", places[base], axis);
        // The chin and the slope of the shoulders both make a neck measure thicker than it is.
        if collar.half.max_element() / 1.6 > narrowest {
            collar.centre = places[base];
            collar.half = glam::Vec2::splat(narrowest * NECK_FLARE);
        }
        collar
    }

    /// Sets apart what stands out to the sides of the skull, so that no helmet swells to hold it.
    pub(super) fn mark_ears(&mut self, head: &BodyPath) {
        let skull = head.landmarks[0];
        for sample in &mut self.skin.samples {
            let aside = (sample.at - skull.centre).dot(self.humanoid.left).abs();
            if sample.zones == Zones::of(&[Head], None) && aside > EARS_START * skull.half.y {
                sample.zones = Zones::EAR;
            }
        }
    }

    /// The path straight up through the skull, from the nape to the crown.
    pub(super) fn head(&self) -> BodyPath {
        let zones = Zones::of(&[Head, Neck], None);
        let mut path = BodyPath {
            landmarks: Vec::new(),
            quarter: self.humanoid.left,
            mirrored: false,
            zones,
            bulge: 1.12,
        };
        let joint = self.joint(self.humanoid.head);
        let height = self.depth(zones, joint, Vec3::Y).filter(|&height| height > 60.0 * self.mm);
        let height = height.unwrap_or(reach(self.points_in(zones), joint, Vec3::Y)).max(self.mm);
        let skull = self.measure_landmark(&path, "brow", joint + Vec3::Y * 0.7 * height, Vec3::Y);
        let top = skull.centre.y + self.depth(zones, skull.centre, Vec3::Y).unwrap_or(0.3 * height);
        let brow = (top - skull.half.min_element()).max(joint.y + self.mm);
        path.landmarks = [("nape", joint.y), ("brow", brow), ("crown", top.max(brow + self.mm))]
            .map(|(name, y)| Landmark { name, centre: skull.centre.with_y(y), ..skull })
            .to_vec();
        path
    }
}
