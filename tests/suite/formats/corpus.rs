//! Real files.

use std::path::{Path, PathBuf};
use std::process::Command;

use muslin::formats::{self, Inputs, read, to_glb, write_atomic};
use muslin::glam::{Quat, Vec3};
use muslin::outfit::Model;
use muslin::rig::Pose;

use super::rigs::{QUARTER, respaced};
use super::{furthest_apart, posed, report};
use crate::outside::{self, npm_tool, succeed};
use crate::support::corpus;

fn models_under(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<PathBuf> =
        folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    entries.sort();
    let inside = |path: PathBuf| if path.is_dir() { models_under(&path) } else { vec![path] };
    entries.into_iter().flat_map(inside).filter(|path| formats::is_model_path(path)).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn every_model_opens_and_survives_being_written() {
    let files = models_under(&corpus(""));
    assert!(files.len() > 100);
    for file in files {
        let model = read(&file).unwrap();
        formats::summarise(&model);
        let again = formats::read_bytes("again", &to_glb(&model).unwrap()).unwrap();
        let before = posed(&model);
        let after = posed(&again);
        let size = before.iter().map(|at| at.length()).fold(0.0, f32::max);
        assert_eq!(before.len(), after.len(), "{}", file.display());
        assert!(furthest_apart(&before, &after) <= 1e-5 * size, "{}", file.display());
    }
}

#[test]
#[ignore = "needs the corpus"]
fn dressed_characters_are_taken_apart_and_bare_ones_are_not() {
    let pieces = |model: Model| -> Vec<String> {
        formats::split_dressed(model, None).unwrap().pieces.into_iter().map(|it| it.name).collect()
    };
    let open = |file| read(corpus(file)).unwrap();
    assert_eq!(pieces(open("mesh2motion/human-sintel.glb")), ["Belt", "Hair", "Pouch"]);
    assert_eq!(pieces(open("kaykit/Knight.glb")).len(), 9);
    assert_eq!(pieces(open("rigify/AnimationLibrary_Godot_Standard.gltf")), [""; 0]);
    assert_eq!(pieces(open(RANGER[0])), [""; 0]);

    // With every name gone, only what lies on what can tell the skin from the clothes.
    let outfit = ranger(RANGER.map(corpus)).load().unwrap().outfit;
    let mut merged = outfit.body().model().clone();
    merged.meshes.drain(..2);
    merged.meshes.extend(outfit.pieces().iter().flat_map(|piece| piece.meshes()).cloned());
    for (index, mesh) in merged.meshes.iter_mut().enumerate() {
        mesh.name = index.to_string();
        mesh.material = Default::default();
    }
    assert_eq!(pieces(merged), ["1", "2", "3", "4", "5"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_related_rigs_clips_leave_the_shoulders_alone_and_unrelated_ones_are_retargeted() {
    let mut inputs = Inputs::new(corpus(RANGER[0]));
    inputs.clip_files = vec![corpus("mesh2motion/human-addon-animations.glb")];
    let loaded = inputs.load().unwrap();
    assert!(
        loaded.warnings.iter().any(|it| it.contains("other proportions")),
        "{:?}",
        loaded.warnings
    );
    let body = loaded.outfit.body();
    let skeleton = loaded.outfit.body().skeleton();
    let [arm, head] = ["upperarm_l", "Head"].map(|name| skeleton.find(name).unwrap());
    let poses: Vec<Pose> = body.clips().iter().map(|clip| clip.pose(skeleton, 5)).collect();
    let rest = skeleton.rest();
    assert!(
        poses
            .iter()
            .all(|it| it.local[arm].translation.distance(rest.local[arm].translation) < 1e-3)
    );
    assert!(poses.iter().any(|it| it.local[head].rotation != rest.local[head].rotation));

    for unrelated in ["kaykit/Knight.glb", "rigify/AnimationLibrary_Godot_Standard.gltf"] {
        inputs.clip_files = vec![corpus(unrelated)];
        assert!(inputs.load().unwrap().warnings.concat().contains("retargeted"));
    }
}

const RANGER: [&str; 5] = [
    "quaternius/body/Superhero_Female_FullBody.gltf",
    "quaternius/outfits/Female_Ranger_Body.gltf",
    "quaternius/outfits/Female_Ranger_Legs.gltf",
    "quaternius/outfits/Female_Ranger_Feet.gltf",
    "quaternius/clips/UAL1_13clips.glb",
];

fn ranger([body, pieces @ .., clips]: [PathBuf; 5]) -> Inputs {
    let mut inputs = Inputs::new(body);
    inputs.pieces = pieces.into();
    inputs.clip_files = vec![clips];
    inputs
}

/// Converts the files at the `changed` indices, and allows each clip's faults to move by a share.
fn assert_same_result(label: &str, changed: &[usize], share: f32, convert: impl Fn(&Path, &Path)) {
    let folder = tempfile::tempdir().unwrap();
    let mut files = RANGER.map(corpus);
    let expected = report(&ranger(files.clone()).load().unwrap().outfit);
    for &index in changed {
        let to = folder.path().join(files[index].with_extension("glb").file_name().unwrap());
        convert(&files[index], &to);
        files[index] = to;
    }
    let found = report(&ranger(files).load().unwrap().outfit);
    assert_eq!(found.clips.len(), expected.clips.len());
    let change = |clip: &muslin::check::ClipReport| {
        let same = expected.clips.iter().find(|it| it.name == clip.name).unwrap();
        (clip.faults as f32 / same.faults as f32 - 1.0).abs()
    };
    let most = found.clips.iter().map(change).fold(0.0, f32::max);
    println!("{label}: faults in a clip move by at most {:.2}%", 100.0 * most);
    assert!(most <= share, "{label}: {most}");
}

fn rewritten(change: impl Fn(Model) -> Model) -> impl Fn(&Path, &Path) {
    move |from, to| write_atomic(to, &to_glb(&change(read(from).unwrap())).unwrap()).unwrap()
}

#[test]
#[ignore = "needs the corpus"]
fn ranger_is_the_same_with_a_scaled_and_turned_armature() {
    for changed in [&[0, 1, 2, 3, 4][..], &[0], &[1, 2, 3], &[4]] {
        let convert = rewritten(|model| respaced(model, 0.01, QUARTER, Quat::IDENTITY));
        assert_same_result(&format!("armature of {changed:?}"), changed, 0.005, convert);
    }
}

/// The clips come from a mannequin that rests a little differently, which converting them carries over.
#[test]
#[ignore = "needs the corpus"]
fn ranger_is_much_the_same_on_a_body_with_other_bone_axes() {
    let convert = rewritten(|model| respaced(model, 1.0, Quat::IDENTITY, QUARTER));
    assert_same_result("other axes", &[0], 0.05, convert);
}

#[test]
#[ignore = "needs the corpus"]
fn ranger_is_the_same_with_shuffled_joints() {
    assert_same_result("shuffled joints", &[0, 1, 2], 0.001, |from, to| {
        let mut glb = super::Glb::of(&read(from).unwrap());
        let joints = glb.json["skins"][0]["joints"].as_array_mut().unwrap();
        joints.reverse();
        let last = joints.len() as u16 - 1;
        glb.data("/skins/0/inverseBindMatrices").as_chunks_mut::<64>().0.reverse();
        for (mesh, set) in (0..9).flat_map(|mesh| [(mesh, 0), (mesh, 1)]) {
            let pointer = format!("/meshes/{mesh}/primitives/0/attributes/JOINTS_{set}");
            if glb.json.pointer(&pointer).is_some() {
                let flip = |it: &mut [u8; 2]| *it = (last - u16::from_le_bytes(*it)).to_le_bytes();
                let mut flipped = glb.data(&pointer).to_vec();
                flipped.as_chunks_mut().0.iter_mut().for_each(flip);
                let shape = serde_json::json!({"componentType": 5123, "type": "VEC4", "count": flipped.len() / 8});
                *glb.json.pointer_mut(&pointer).unwrap() = glb.add_accessor(&flipped, shape).into();
            }
        }
        write_atomic(to, &glb.bytes()).unwrap();
    });
}

mod gltfpack {
    use super::*;

    #[test]
    #[ignore = "needs the corpus, gltfpack and glTF-Transform"]
    fn ranger_is_the_same_compressed() {
        for flags in [&[][..], &["-cc"]] {
            assert_same_result(
                &format!("gltfpack {flags:?}"),
                &[0, 1, 2, 3, 4],
                0.05,
                |from, to| {
                    succeed(
                        npm_tool("gltfpack")
                            .args(flags)
                            .arg("-kn")
                            .arg("-i")
                            .arg(from)
                            .arg("-o")
                            .arg(to),
                    );
                },
            );
        }
        for command in ["draco", "meshopt", "webp"] {
            assert_same_result(command, &[0, 1, 2, 3], 0.05, |from, to| {
                succeed(npm_tool("gltf-transform").arg(command).arg(from).arg(to));
                let model = read(to).unwrap();
                assert!(model.meshes.iter().all(|mesh| mesh.material.base_texture.is_some()));
                write_atomic(to.with_extension("again.glb"), &to_glb(&model).unwrap()).unwrap();
                outside::assert_valid_gltf(&[to.with_extension("again.glb")]);
            });
        }
    }
}

mod blender {
    use super::*;

    #[test]
    #[ignore = "needs the corpus and Blender"]
    fn ranger_is_the_same_after_a_round_trip() {
        assert_same_result("Blender", &[0, 1, 2, 3], 0.02, |from, to| {
            outside::through_blender(&[from.to_owned()], to.parent().unwrap());
        });
    }
}

mod validator {
    use super::*;

    #[test]
    #[ignore = "needs the corpus and the Khronos validator"]
    fn every_model_is_written_without_errors() {
        let folder = tempfile::tempdir().unwrap();
        let write = |(index, file): (usize, &PathBuf)| {
            let model = read(file).unwrap();
            let path = folder.path().join(format!("{index}-{}.glb", model.name));
            write_atomic(&path, &to_glb(&model).unwrap()).unwrap();
            path
        };
        let written: Vec<PathBuf> =
            models_under(&corpus("")).iter().enumerate().map(write).collect();
        outside::assert_valid_gltf(&written);
    }
}

mod three_js {
    use super::*;

    #[derive(serde::Deserialize)]
    struct Posed {
        clip: Option<usize>,
        seconds: f32,
        nodes: std::collections::BTreeMap<usize, Vec<f32>>,
    }

    #[test]
    #[ignore = "needs the corpus and three.js"]
    fn the_khronos_cases_pose_the_same() {
        let mut files = models_under(&corpus("khronos-generator"));
        files.extend(models_under(&corpus("khronos-samples")));
        // Draco needs a browser there, and GPU instancing has no place on a character.
        let is_left_out = |it: &str| ["Draco", "Instancing"].iter().any(|word| it.contains(word));
        files.retain(|it| it.extension().unwrap() == "gltf" && !is_left_out(&it.to_string_lossy()));
        let output =
            succeed(Command::new("node").arg(outside::script("three_poses.js")).args(&files));
        assert_eq!(output.lines().count(), files.len());
        let mut worst = 0.0_f32;
        for (file, line) in files.iter().zip(output.lines()) {
            let model = read(file).unwrap();
            for theirs in serde_json::from_str::<Vec<Posed>>(line).unwrap() {
                let mut pose = model.skeleton.rest().clone();
                if let Some(clip) = theirs.clip {
                    model.clips[clip].sample(&model.skeleton, theirs.seconds, &mut pose);
                }
                for (node, numbers) in theirs.nodes {
                    let on_node = model.meshes.iter().filter(|mesh| mesh.origin.unwrap().0 == node);
                    let drawn = |mesh: &muslin::outfit::Mesh| {
                        let vertices = muslin::pose::vertices(mesh, &pose);
                        let corners =
                            std::collections::BTreeSet::from_iter(mesh.triangles.concat());
                        corners.into_iter().map(move |corner| vertices[corner as usize])
                    };
                    let ours: Vec<Vec3> = on_node.flat_map(drawn).collect();
                    let theirs: Vec<Vec3> = numbers.chunks(3).map(Vec3::from_slice).collect();
                    let size = theirs.iter().map(|at| at.length()).fold(1.0, f32::max);
                    let apart = furthest_apart(&ours, &theirs) / size;
                    // three.js does not normalise rotations, which these store roughly.
                    let is_rough = ["Animation_SamplerType_01.gltf", "SimpleSkin.gltf"]
                        .iter()
                        .any(|name| file.ends_with(name));
                    assert!(
                        apart < if is_rough { 1e-2 } else { 1e-4 },
                        "{}: {apart}",
                        file.display()
                    );
                    worst = if is_rough { worst } else { worst.max(apart) };
                }
            }
        }
        println!("{} files agree to {worst:e} of their size", files.len());
    }
}
