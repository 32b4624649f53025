//! Real FBX files, against their glTF twins and their authoring tools' own meshes.

use muslin::formats::{Inputs, read};
use muslin::glam::Vec3;
use muslin::outfit::Model;
use muslin::pose;
use muslin::rig::Clip;
use wildmatch::WildMatch;

use super::furthest_from_each_other;
use crate::formats::report;
use crate::support::corpus;

/// The faults of some files in each clip, by name.
fn faults(body: &str, pieces: &[String], clips: &str) -> Vec<(String, usize)> {
    let mut inputs = Inputs::new(corpus(body));
    inputs.pieces = pieces.iter().map(|piece| corpus(piece)).collect();
    inputs.clip_files = vec![corpus(clips)];
    let clips = report(&inputs.load().unwrap().outfit).clips;
    clips.into_iter().map(|clip| (clip.name, clip.faults as usize)).collect()
}

fn assert_twins_agree(label: &str, of_gltf: &[(String, usize)], of_fbx: &[(String, usize)]) {
    assert_eq!(of_gltf.len(), of_fbx.len(), "{label}");
    assert!(of_gltf.iter().any(|&(_, faults)| faults > 0), "{label}");
    let mut most = 0.0_f32;
    for (clip, expected) in of_gltf {
        let (_, found) = of_fbx.iter().find(|(name, _)| name == clip).unwrap();
        let apart = found.abs_diff(*expected) as f32;
        assert!(apart <= 0.03 * *expected as f32 + 2.0, "{label}, {clip}: {found}, not {expected}");
        most = most.max(apart / (*expected).max(1) as f32);
    }
    println!("{label}: faults in a clip differ by at most {:.2}%", 100.0 * most);
}

#[test]
#[ignore = "needs the corpus"]
fn the_quaternius_outfits_give_their_twins_faults() {
    let ranger = ["Body", "Arms", "Legs", "Feet", "Head_Hood", "Acc_Pauldrons"];
    let ranger = ranger.map(|part| format!("outfits/Female_Ranger_{part}"));
    let peasant =
        ["Body", "Arms", "Legs", "Feet"].map(|part| format!("outfits/Female_Peasant_{part}"));
    let hair = ["hair/Hair_Long".to_owned()];
    for (label, pieces) in [("Ranger", &ranger[..]), ("Peasant", &peasant), ("Hair", &hair)] {
        let in_format = |folder: &str, extension: &str| {
            let path = |name: &str| format!("{folder}/{name}.{extension}");
            let pieces: Vec<String> = pieces.iter().map(|piece| path(piece)).collect();
            let body = path("body/Superhero_Female_FullBody");
            faults(&body, &pieces, "quaternius/clips/UAL1_13clips.glb")
        };
        let of_gltf = in_format("quaternius", "gltf");
        assert_twins_agree(label, &of_gltf, &in_format("quaternius-fbx", "fbx"));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_kaykit_mage_gives_his_twins_faults() {
    let in_formats = |body: &str, clips: &str| {
        let clips = format!("kaykit-fbx/Rig_Medium_MovementBasic.{clips}");
        faults(&format!("kaykit-fbx/Mage.{body}"), &[], &clips)
    };
    let of_gltf = in_formats("glb", "glb");
    for (body, clips) in [("fbx", "fbx"), ("fbx", "glb"), ("glb", "fbx")] {
        assert_twins_agree(
            &format!("Mage.{body}, {clips} clips"),
            &of_gltf,
            &in_formats(body, clips),
        );
    }
}

/// Meshes that an authoring tool wrote of some of its FBX files.
#[derive(Clone, Copy)]
struct Reference {
    /// What the names of the FBX files and of the OBJ files start with.
    name: &'static str,
    /// A pattern for the rest of the FBX files' names.
    files: &'static str,
    /// The take, which is also in the OBJ files' names, or an empty string for the only one.
    take: &'static str,
    /// The frames that there is an OBJ of. With none, the one OBJ is of the file at rest.
    frames: &'static [u32],
    frames_per_second: f32,
    /// The frame that the take starts on.
    first_frame: f32,
    /// The length of one unit of the OBJ files.
    metres: f32,
    /// Whether the OBJ files have Z up.
    is_z_up: bool,
}

const MAYA: Reference = Reference {
    name: "",
    files: "_????_*",
    take: "",
    frames: &[],
    frames_per_second: 24.0,
    first_frame: 0.0,
    metres: 0.01,
    is_z_up: false,
};
const BLENDER: Reference = Reference { metres: 1.0, ..MAYA };
const MAX: Reference = Reference { frames_per_second: 30.0, is_z_up: true, ..MAYA };
const SAUSAGE: Reference = Reference { name: "maya_game_sausage", files: "*combined", ..MAYA };
const OLD_BLENDER: Reference = Reference { name: "blender_279_sausage", ..BLENDER };

const REFERENCES: [Reference; 20] = [
    Reference { take: "base", frames: &[0], ..OLD_BLENDER },
    Reference { take: "spin", frames: &[15], files: "*binary", ..OLD_BLENDER },
    Reference { take: "spin", frames: &[15], files: "*ascii", first_frame: -1.0, ..OLD_BLENDER },
    Reference { take: "wiggle", frames: &[20], ..OLD_BLENDER },
    Reference { name: "blender440_shape_weight_anim", frames: &[5, 15, 25], ..BLENDER },
    Reference { name: "blender_293_half_skinned", ..BLENDER },
    Reference { name: "blender_340", take: "y_up", files: "_?_up*", is_z_up: true, ..BLENDER },
    Reference { name: "max_geometry_transform_instances", metres: 0.0254, ..MAX },
    Reference { name: "max_transformed_skin", frames: &[5, 15], ..MAX },
    Reference { name: "maya_advanced_skinned_pivot", ..MAYA },
    Reference {
        name: "maya_blend_inbetween",
        frames: &[1, 30, 60, 65, 71, 80, 89, 120],
        first_frame: 1.0,
        ..MAYA
    },
    Reference { name: "maya_dq_weights", frames: &[10, 18], first_frame: 1.0, ..MAYA },
    Reference { take: "wiggle", frames: &[10, 18], first_frame: 1.0, ..SAUSAGE },
    Reference { take: "spin", frames: &[7, 15], ..SAUSAGE },
    Reference { take: "deform", frames: &[8, 15], ..SAUSAGE },
    Reference { name: "maya_kenney_character", frames: &[4, 9], ..MAYA },
    Reference { name: "maya_mixed_inherit_mode", frames: &[0, 1, 2, 3, 4, 5, 6, 7], ..MAYA },
    Reference { name: "maya_poses", ..MAYA },
    Reference { name: "maya_transformed_skin", frames: &[0, 4, 8], ..MAYA },
    Reference { name: "motionbuilder_sausage_rrss", frames: &[12, 24], ..MAYA },
];

/// The furthest that a posed vertex may be from the tool's own, as a share of the mesh's size.
const MAX_APART: f32 = 1e-3;

fn vertices(model: &Model, take: &str, seconds: Option<f32>) -> Vec<Vec3> {
    let mut pose = model.skeleton.rest().clone();
    if let Some(seconds) = seconds {
        let is_meant = |clip: &&Clip| take.is_empty() || clip.name.eq_ignore_ascii_case(take);
        model.clips.iter().find(is_meant).unwrap().sample(&model.skeleton, seconds, &mut pose);
    }
    model.meshes.iter().flat_map(|mesh| pose::vertices(mesh, &pose)).collect()
}

impl Reference {
    /// The name of each OBJ file, with its time in the take.
    fn meshes(&self) -> Vec<(String, Option<f32>)> {
        let stem = format!("{}_{}", self.name, self.take);
        let stem = stem.trim_end_matches('_');
        if self.frames.is_empty() {
            return vec![(format!("{stem}.obj"), None)];
        }
        let at_frame = |&frame: &u32| {
            let seconds = (frame as f32 - self.first_frame) / self.frames_per_second;
            (format!("{stem}_{frame}.obj"), Some(seconds))
        };
        self.frames.iter().map(at_frame).collect()
    }
}

#[test]
#[ignore = "needs the corpus"]
fn posed_vertices_are_the_authoring_tools_own_or_the_difference_is_warned_of() {
    let folder = corpus("ufbx");
    let names = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<String> = names.map(|name| name.into_string().unwrap()).collect();
    let mut failures = Vec::new();
    for reference in REFERENCES {
        let pattern = WildMatch::new(&format!("{}{}.fbx", reference.name, reference.files));
        let files: Vec<&String> = names.iter().filter(|name| pattern.matches(name)).collect();
        assert!(!files.is_empty(), "{pattern}");
        for (mesh, seconds) in reference.meshes() {
            let theirs = vertices(&read(folder.join(&mesh)).unwrap(), "", None);
            let upright =
                |at: Vec3| if reference.is_z_up { Vec3::new(at.x, at.z, -at.y) } else { at };
            let theirs: Vec<Vec3> =
                theirs.iter().map(|&at| upright(at) * reference.metres).collect();
            let size = theirs.iter().map(|at| at.distance(theirs[0])).fold(0.0, f32::max);
            for file in &files {
                let model = read(folder.join(file)).unwrap();
                let ours = vertices(&model, reference.take, seconds);
                let apart = furthest_from_each_other(&ours, &theirs) / size;
                let warnings = model.warnings.concat();
                let is_warned = warnings.contains("dual quaternions")
                    || warnings.contains("moved after it was bound")
                    || seconds.is_none() && warnings.contains("out of its bind pose");
                println!(
                    "{file}, {mesh}: {apart:.5} of its size{}",
                    if is_warned { ", warned" } else { "" }
                );
                if apart > MAX_APART && !is_warned {
                    failures.push(format!("{file}, {mesh}: {apart}"));
                }
            }
        }
    }
    assert_eq!(failures, [""; 0]);
}
