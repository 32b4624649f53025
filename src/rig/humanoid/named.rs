//! The roles that a bone map or the bones' own names give.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{BoneMap, SIDE_NAMES, missing};
use crate::rig::{Skeleton, words};
use crate::{Error, Result};

/// What rigs call each role, likeliest first. `leg` is Mixamo's shin and VRM's thigh.
const CENTRE: [(&str, &[&str]); 6] = [
    ("hips", &["hips", "pelvis", "hip"]),
    ("spine", &[]),
    ("chest", &[]),
    ("neck", &["neck", "necklower", "necktwist"]),
    ("head", &["head"]),
    ("jaw", &["jaw", "lowerjaw", "jawroot"]),
];
const PAIRED: [(&str, &[&str]); 8] = [
    ("clavicle", &["clavicle", "collar", "shoulder"]),
    ("upper_arm", &["upperarm", "uparm", "armupper", "arm", "shldr", "shldrbend"]),
    ("forearm", &["forearm", "lowerarm", "armlower", "elbow", "forearmbend"]),
    ("hand", &["wrist", "hand"]),
    ("thigh", &["thigh", "upleg", "upperleg", "legupper", "thighbend", "leg"]),
    ("shin", &["shin", "calf", "lowerleg", "leglower", "knee", "leg"]),
    ("foot", &["foot", "ankle"]),
    ("toes", &["toes", "toe", "toebase", "ball"]),
];

/// Words that exporters put round a bone's name.
const NOISE: [&str; 12] =
    ["def", "mixamorig", "bip", "j", "c", "cc", "base", "b", "bone", "jnt", "joint", "bind"];

pub(super) struct Named {
    by_map: BTreeMap<String, usize>,
    by_name: BTreeMap<String, usize>,
}

impl Named {
    /// Only bones that `carries_skin` are read by name, which leaves out controls and IK targets.
    pub fn new(
        skeleton: &Skeleton,
        map: &BoneMap,
        carries_skin: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let bones = skeleton.bones().iter().enumerate();
        let keys: Vec<_> =
            bones.filter(|pair| carries_skin(pair.0)).map(|(i, b)| (i, key(&b.name))).collect();
        let centre = CENTRE.iter().map(|&(role, names)| (role.to_owned(), None, names));
        let paired = PAIRED.iter().flat_map(|&(role, names)| {
            [0, 1].map(|side| (format!("{}_{role}", SIDE_NAMES[side]), Some(side), names))
        });
        let roles: Vec<_> = centre.chain(paired).collect();

        let mut by_name = BTreeMap::new();
        for (role, side, names) in &roles {
            let called = |name: &&str| {
                let free = |bone: &usize| !by_name.values().any(|taken| taken == bone);
                let matching = keys.iter().filter(|(_, key)| key.0 == *name && key.1 == *side);
                matching.map(|pair| pair.0).find(free)
            };
            if let Some(bone) = names.iter().find_map(called) {
                by_name.insert(role.clone(), bone);
            }
        }

        let mut by_map = BTreeMap::new();
        for (role, name) in map {
            if !roles.iter().any(|known| known.0 == *role) {
                let known: Vec<&str> = roles.iter().map(|known| known.0.as_str()).collect();
                let known = known.join(", ");
                return Err(Error::input(format!("the bone map's `{role}` is none of: {known}")));
            }
            let bone = skeleton.find(name).ok_or_else(|| {
                Error::input(format!("the bone map's `{role}` is \"{name}\", and no bone is"))
            })?;
            by_map.insert(role.clone(), bone);
        }
        Ok(Self { by_map, by_name })
    }

    pub fn mapped(&self, role: &str) -> Option<usize> {
        self.by_map.get(role).copied()
    }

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

/// A name less its namespace, numbers and side, and that side.
fn key(name: &str) -> (String, Option<usize>) {
    let mut key = String::new();
    let mut side = None;
    for word in words(name.rsplit([':', '|']).next().unwrap_or(name)) {
        match word.as_str() {
            "l" | "left" => side = Some(0),
            "r" | "right" => side = Some(1),
            _ if NOISE.contains(&word.as_str()) || word.starts_with(char::is_numeric) => {}
            _ => key.push_str(&word),
        }
    }
    (key, side)
}
