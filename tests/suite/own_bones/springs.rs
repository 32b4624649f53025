//! Springs on a piece's own bones.

use muslin::formats::{self, ExportOptions, read, read_bytes, split_dressed};
use muslin::glam::{Quat, Vec3};
use muslin::rig::Target;
use serde_json::json;

use super::{furthest_apart, skirt, sprung_skirt, stepping_limb, worn_vertices};
use crate::shapes::{clip, limb, wearing};
use crate::wardrobe::Folder;

/// By this frame the limb is well on its way, and the hem is left behind.
const SWINGING: usize = 6;

#[test]
fn a_sprung_skirt_is_judged_as_it_swings() {
    let folder = Folder::empty();
    folder.model("body.glb", &stepping_limb());
    folder.model("stiff.glb", &skirt());
    folder.write("slack.glb", sprung_skirt(false).bytes());
    folder.write("guarded.glb", sprung_skirt(true).bytes());
    let check = |piece: &str| folder.run(&format!("check body.glb {piece}.glb"));
    assert_eq!(check("stiff").code, 0);
    let slack = check("slack");
    assert_eq!(slack.code, 1, "{slack:?}");
    assert!(slack.stdout.contains("16 simulated as VRM springs"), "{slack:?}");
    let faults = |piece: &str| {
        let report = folder.run(&format!("check body.glb {piece}.glb --json")).json();
        report["clips"][1]["faults"].as_u64().unwrap()
    };
    assert!(faults("slack") > 100);
    assert!(slack.stdout.contains("give its spring a collider"), "{slack:?}");
    // Only the chains' ends collide, so a little of the cloth between two chains still goes in.
    assert!(faults("guarded") * 2 < faults("slack"));
}

#[test]
fn a_collider_keeps_the_ends_of_the_chains_clear() {
    let nearest_to_axis = |collides: bool| {
        let outfit = wearing(stepping_limb(), [sprung_skirt(collides).read().unwrap()]);
        let of_frame = |frame: usize| {
            let axis = outfit.body().pose(0, frame).position(0);
            // Every third vertex of the hem is at the end of a chain.
            let ends = worn_vertices(&outfit, frame).into_iter().take(24).step_by(3);
            ends.map(move |end| (end - axis).with_y(0.0).length())
        };
        (0..24).flat_map(of_frame).fold(f32::INFINITY, f32::min)
    };
    assert!(nearest_to_axis(false) < limb::RADIUS);
    assert!(nearest_to_axis(true) > limb::RADIUS + 0.03);
}

#[test]
fn a_pose_is_the_same_whichever_was_asked_for_before_it() {
    let outfit = || wearing(stepping_limb(), [sprung_skirt(true).read().unwrap()]);
    let played = outfit();
    for frame in (0..20).rev() {
        worn_vertices(&played, frame);
    }
    assert_eq!(worn_vertices(&played, SWINGING), worn_vertices(&outfit(), SWINGING));
}

#[test]
fn a_bone_that_a_clip_turns_is_left_to_its_keys() {
    let mut piece = sprung_skirt(false).read().unwrap();
    let [root, middle] = ["skirt_0_0", "skirt_0_1"].map(|name| piece.skeleton.find(name).unwrap());
    let out = Quat::from_rotation_z(0.5);
    let keys =
        [root, middle].map(|bone| (Target::Rotation(bone), Quat::IDENTITY.into(), out.into()));
    piece.clips.push(clip("sidestep", 0.4, &keys));
    let stiff = muslin::outfit::Model { skeleton: skirt().skeleton, ..piece.clone() };
    let hem = |piece| worn_vertices(&wearing(stepping_limb(), [piece]), SWINGING);
    let [sprung, stiff] = [piece, stiff].map(hem);
    assert!(sprung[0].distance(stiff[0]) < 1e-5);
    assert!(furthest_apart(&sprung, &stiff) > 0.05);
}

#[test]
fn springs_come_through_the_fit_and_the_export() {
    let folder = Folder::empty();
    folder.model("body.glb", &stepping_limb());
    folder.write("skirt.glb", sprung_skirt(true).bytes());
    let fit = folder.run("fit body.glb skirt.glb --no-enclose --no-weigh --no-solve --out fitted");
    assert!(fit.stdout.contains("16 simulated as VRM springs"), "{fit:?}");
    let original = wearing(stepping_limb(), [sprung_skirt(true).read().unwrap()]);
    let swung = worn_vertices(&original, SWINGING);
    assert!(
        furthest_apart(&swung, &worn_vertices(&wearing(stepping_limb(), [skirt()]), SWINGING))
            > 0.03
    );

    let fitted = wearing(stepping_limb(), [read(folder.path("fitted/skirt.glb")).unwrap()]);
    assert!(furthest_apart(&worn_vertices(&fitted, SWINGING), &swung) < 1e-4);
    let exported = formats::export(&fitted, &ExportOptions::default()).unwrap();
    let undressed = split_dressed(read_bytes("dressed.glb", &exported).unwrap(), None).unwrap();
    let again = wearing(undressed.body, undressed.pieces);
    assert!(furthest_apart(&worn_vertices(&again, SWINGING), &swung) < 1e-4);
}

#[test]
fn damaged_springs_are_named_and_break_nothing() {
    let mut glb = sprung_skirt(true);
    let springs = &mut glb.json["extensions"]["VRMC_springBone"];
    springs["springs"][0]["joints"][1]["node"] = 9999.into();
    springs["springs"][1]["colliderGroups"] = json!([7]);
    springs["springs"][2]["joints"][0]["dragForce"] = json!(-1e30);
    springs["springs"][3]["joints"][0]["gravityDir"] = "down".into();
    springs["springs"][4]["joints"].as_array_mut().unwrap().reverse();
    springs["springs"][5] = json!(3);
    let piece = glb.read().unwrap();
    assert!(piece.warnings[0].contains("spring bones or colliders"), "{:?}", piece.warnings);
    let vertices = worn_vertices(&wearing(stepping_limb(), [piece]), SWINGING);
    assert!(vertices.into_iter().all(Vec3::is_finite));
}
