//! The roles that a bone map or the bones' own names give.

use glam::Vec3;

use super::{BoneMap, FINGER_NAMES, RoleBones, SIDE_NAMES, missing};
use crate::rig::{Skeleton, words};
use crate::{Error, Result};

/// What rigs call each role on the body's middle, likeliest first. The spine and the chest have no
/// names here, since rigs number them every which way.
const CENTRE: [(&str, &[&str]); 6] = [
    ("hips", &["hips", "pelvis", "hip"]),
    ("spine", &[]),
    ("chest", &[]),
    ("neck", &["neck", "necklower", "necktwist"]),
    ("head", &["head"]),
    ("jaw", &["jaw", "lowerjaw", "jawroot"]),
];

/// What rigs call each role that has a left and a right, likeliest first. `leg` is Mixamo's shin
/// and VRM's thigh. `shoulder` is the upper arm only where nothing else is, so that role comes first.
const PAIRED: [(&str, &[&str]); 8] = [
    ("upper_arm", &["upperarm", "uparm", "armupper", "arm", "shldr", "shldrbend", "shoulder"]),
    ("clavicle", &["clavicle", "collar", "shoulder"]),
    ("forearm", &["forearm", "lowerarm", "armlower", "elbow", "forearmbend"]),
    ("hand", &["wrist", "hand"]),
    ("thigh", &["thigh", "upleg", "upperleg", "legupper", "thighbend", "leg", "hip"]),
    ("shin", &["shin", "calf", "lowerleg", "leglower", "knee", "leg"]),
    ("foot", &["foot", "ankle"]),
    ("toes", &["toes", "toe", "toebase", "ball"]),
];

/// Words that exporters put round a bone's name.
const NOISE: [&str; 13] = [
    "armature",
    "def",
    "mixamorig",
    "bip",
    "j",
    "c",
    "cc",
    "base",
    "b",
    "bone",
    "jnt",
    "joint",
    "bind",
];

/// Namesakes on the two sides that are nearer to each other than this share of the skeleton's longest
/// bone both sit on its middle, and start no limb.
const ON_THE_MIDDLE: f32 = 0.01;

/// A role to find a bone for.
struct WantedRole {
    /// As a bone map spells it.
    name: String,
    side: Option<usize>,
    /// What rigs call the role, likeliest first.
    stems: &'static [&'static str],
}

/// A bone's name, reduced to what tells its role.
#[derive(Debug, PartialEq)]
struct NameKey {
    /// The name's words run together, without its namespace, numbers, side and [`NOISE`].
    stem: String,
    /// 0 for the left and 1 for the right.
    side: Option<usize>,
}

/// The bone of each role, such as `left_hand`, as far as the bone maps and the names tell.
pub(super) struct NamedRoles {
    /// What the user's bone map gives, and then the file's own.
    by_map: RoleBones,
    by_name: RoleBones,
}

impl NamedRoles {
    /// Only bones for which `carries_skin` holds are read by name, which leaves out controls and IK
    /// targets. Fails if the map has an unknown role or bone.
    pub fn new(
        skeleton: &Skeleton,
        map: &BoneMap,
        carries_skin: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let bones = skeleton.bones();
        let skinned = (0..bones.len()).filter(|&bone| carries_skin(bone));
        let keys: Vec<(usize, NameKey)> =
            skinned.map(|bone| (bone, name_key(&bones[bone].name))).collect();
        let at = |bone: usize| skeleton.rest().position(bone);
        let lengths = bones
            .iter()
            .zip(0..)
            .filter_map(|(own, bone)| Some(at(bone).distance(at(own.parent?))));
        let middle_width = ON_THE_MIDDLE * lengths.fold(0.0, f32::max);
        let is_on_middle = |(bone, key): &&(usize, NameKey)| {
            let is_partner = |other: &NameKey| other.stem == key.stem && other.side != key.side;
            keys.iter().any(|(other, name)| {
                is_partner(name) && at(*other).distance(at(*bone)) < middle_width
            })
        };

        // Each role takes the first free bone with its likeliest name.
        let mut by_name = RoleBones::new();
        for role in wanted_roles() {
            let called = |stem: &&str| {
                let free = |bone: &usize| !by_name.values().any(|taken| taken == bone);
                let matching =
                    keys.iter().filter(|(_, own)| own.stem == *stem && own.side == role.side);
                let mut matching = matching.filter(|(bone, _)| free(bone));
                let off_middle = matching.clone().find(|found| !is_on_middle(found));
                off_middle.or_else(|| matching.next()).map(|&(bone, _)| bone)
            };
            if let Some(bone) = role.stems.iter().find_map(called) {
                by_name.insert(role.name.clone(), bone);
            }
        }

        let mut by_map = skeleton.declared_roles().clone();
        by_map.extend(resolve_bone_map(skeleton, map)?);
        Ok(Self { by_map, by_name })
    }

    /// Every role that has a bone.
    pub fn into_roles(self) -> RoleBones {
        self.by_name.into_iter().chain(self.by_map).collect()
    }

    /// The bone that the bone map gives a role.
    pub fn mapped(&self, role: &str) -> Option<usize> {
        self.by_map.get(role).copied()
    }

    /// A role's bone by the bone map, or else by name.
    pub fn bone(&self, role: &str) -> Option<usize> {
        self.mapped(role).or(self.by_name.get(role).copied())
    }

    /// The left and right limb, if every bone of both is known.
    pub fn limbs(&self, roles: [&str; 3]) -> Option<[[usize; 3]; 2]> {
        let limb = |side: &str| {
            let [a, b, c] = roles.map(|role| self.bone(&format!("{side}_{role}")));
            Some([a?, b?, c?])
        };
        Some([limb(SIDE_NAMES[0])?, limb(SIDE_NAMES[1])?])
    }

    /// Limbs found by shape, with each bone that the map names put into the nearer of them.
    pub fn corrected(
        &self,
        roles: [&str; 3],
        mut limbs: [[usize; 3]; 2],
        at: impl Fn(usize) -> Vec3,
    ) -> [[usize; 3]; 2] {
        for (index, role) in roles.iter().enumerate() {
            for bone in SIDE_NAMES.iter().filter_map(|side| self.mapped(&format!("{side}_{role}")))
            {
                let [first, second] = limbs.map(|limb| at(limb[index]).distance(at(bone)));
                limbs[usize::from(second < first)][index] = bone;
            }
        }
        limbs
    }

    /// The error that names the first of these roles to have no bone.
    pub fn missing(&self, roles: [&str; 3]) -> Error {
        let all = SIDE_NAMES.iter().flat_map(|side| roles.map(|role| format!("{side}_{role}")));
        let lacking = all.into_iter().find(|role| self.bone(role).is_none());
        missing(&lacking.unwrap_or_else(|| format!("right_{}", roles[0])))
    }
}

/// The roles that are found by name.
fn wanted_roles() -> Vec<WantedRole> {
    let mut roles = Vec::new();
    for (role, stems) in CENTRE {
        roles.push(WantedRole { name: role.to_owned(), side: None, stems });
    }
    for (role, stems) in PAIRED {
        for (side, side_name) in SIDE_NAMES.iter().enumerate() {
            roles.push(WantedRole { name: format!("{side_name}_{role}"), side: Some(side), stems });
        }
    }
    roles
}

/// Every role that a bone map can name, in the order that a person would list them.
pub(crate) fn all_roles() -> Vec<String> {
    let mut roles: Vec<String> = CENTRE.iter().map(|(role, _)| (*role).to_owned()).collect();
    let arm = ["clavicle", "upper_arm", "forearm", "hand"];
    let leg = ["thigh", "shin", "foot", "toes"];
    for group in [&arm[..], &leg[..], &FINGER_NAMES[..]] {
        for side in SIDE_NAMES {
            roles.extend(group.iter().map(|role| format!("{side}_{role}")));
        }
    }
    roles
}

/// The bones that a map names. Fails if it has an unknown role or bone.
pub(crate) fn resolve_bone_map(skeleton: &Skeleton, map: &BoneMap) -> Result<RoleBones> {
    let known = all_roles();
    let mut roles = RoleBones::new();
    for (role, name) in map {
        if !known.contains(role) {
            let known = known.join(", ");
            return Err(Error::input(format!("the bone map's `{role}` is none of: {known}")));
        }
        let bone = skeleton.find(name).ok_or_else(|| {
            Error::input(format!("the bone map's `{role}` is \"{name}\", and no bone is"))
        })?;
        roles.insert(role.clone(), bone);
    }
    Ok(roles)
}

fn name_key(name: &str) -> NameKey {
    let mut stem = String::new();
    let mut side = None;
    for word in words(name.rsplit([':', '|']).next().unwrap_or(name)) {
        match word.as_str() {
            "l" | "left" => side = Some(0),
            "r" | "right" => side = Some(1),
            _ if NOISE.contains(&word.as_str()) || word.starts_with(char::is_numeric) => {}
            _ => stem.push_str(&word),
        }
    }
    NameKey { stem, side }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_s_spelling_gives_the_same_key() {
        for name in
            ["upperarm_l", "mixamorig1:LeftUpperArm", "DEF-upper_arm.L.001", "J_Bip_L_UpperArm"]
        {
            assert_eq!(
                name_key(name),
                NameKey { stem: "upperarm".into(), side: Some(0) },
                "{name}"
            );
        }
        assert_eq!(name_key("Bip01 Pelvis"), NameKey { stem: "pelvis".into(), side: None });
    }
}
