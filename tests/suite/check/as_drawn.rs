//! The check sees what a renderer draws: alpha, the way that skin faces, and every key of a clip.

use std::io::Cursor;
use std::sync::Arc;

use image::{ImageFormat, Rgba, RgbaImage};
use muslin::Progress;
use muslin::check::Verdict;
use muslin::fit::{self, Stages};
use muslin::glam::{Affine2, Quat, Vec2, Vec3, Vec4};
use muslin::outfit::{AlphaMode, Model, Texture};
use muslin::rig::Target;

use super::{bending, report};
use crate::shapes::{Shape, clip, limb, wearing};

/// Gives a model a cut-out texture that is clear between two heights.
fn clear_between(mut model: Model, [low, high]: [f32; 2]) -> Model {
    let texel = |_, row: u32| {
        let is_clear = (low..high).contains(&((row as f32 + 0.5) / 100.0));
        Rgba([255, 255, 255, if is_clear { 0 } else { 255 }])
    };
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_fn(2, 180, texel).write_to(&mut bytes, ImageFormat::Png).unwrap();
    let mesh = &mut model.meshes[0];
    mesh.uvs = mesh.positions.iter().map(|at| Vec2::new(0.5, at.y / 1.8)).collect();
    let material = Arc::make_mut(&mut mesh.material);
    material.alpha_mode = AlphaMode::Mask(0.5);
    material.base_texture = Some(Texture {
        name: "cut-out".to_owned(),
        bytes: bytes.into_inner().into(),
        uv_transform: Affine2::IDENTITY,
        repeats: false,
        pixelated: true,
    });
    model
}

fn tight() -> Model {
    limb::piece("sleeve", &limb::pinched(0.009))
}

fn faults_at_rest(body: Model, piece: Model) -> u64 {
    report(&wearing(body, [piece])).clips[0].faults
}

/// The heights of the skin that a piece's mask hides.
fn masked_heights(piece: Model) -> Vec<f32> {
    let mut options = fit::Options::default();
    options.stages = Stages::MASK_ONLY;
    let fitted = fit::fit(&wearing(bending(5.0), [piece]), &[0], &options, &Progress::default());
    let outfit = fitted.unwrap().outfit;
    let points = outfit.body().surface().points().iter().zip(&outfit.drawn_body().masked);
    points.filter(|&(_, &is_masked)| is_masked).map(|(at, _)| at.y).collect()
}

#[test]
fn texels_that_are_not_drawn_neither_poke_nor_are_poked() {
    assert_eq!(faults_at_rest(limb::body(), tight()), 120);
    assert_eq!(faults_at_rest(limb::body(), clear_between(tight(), [0.72, 1.08])), 0);
    assert_eq!(faults_at_rest(clear_between(limb::body(), [0.72, 1.08]), tight()), 0);
    assert_eq!(faults_at_rest(limb::body(), clear_between(tight(), [0.72, 0.87])), 48);
}

#[test]
fn no_skin_is_masked_behind_a_cut_out_or_a_veil() {
    let sleeve = || limb::piece("sleeve", &limb::sleeve(|_, _| 0.01));
    let is_in_window = |y: &f32| (0.84..0.96).contains(y);
    assert!(masked_heights(sleeve()).iter().any(is_in_window));
    let behind_lace = masked_heights(clear_between(sleeve(), [0.86, 0.94]));
    assert!(!behind_lace.is_empty() && !behind_lace.iter().any(is_in_window));

    let mut veil = sleeve();
    let material = Arc::make_mut(&mut veil.meshes[0].material);
    material.alpha_mode = AlphaMode::Blend;
    material.base_colour.w = 0.5;
    assert!(masked_heights(veil).is_empty());
}

#[test]
fn skin_that_is_inside_out_or_mirrored_pokes_as_any_other() {
    let tube = Shape::tube([0.0, 1.8], [limb::RINGS, limb::SIDES], |_, _| limb::RADIUS);
    let flipped = report(&wearing(limb::piece("limb", &tube.inside_out()), [tight()]));
    assert_eq!(flipped.clips[0].faults, 120);
    assert!(flipped.warnings.iter().any(|warning| warning.contains("face inward")));

    let mirror = Vec4::new(-1.0, 1.0, 1.0, 0.0);
    let clips = vec![clip("mirrored", 0.1, &[(Target::Scale(0), mirror, mirror)])];
    let mirrored = report(&wearing(Model { clips, ..limb::body() }, [tight()]));
    assert_eq!(mirrored.clips[1].faults, 120 * mirrored.clips[1].frames as u64);
}

#[test]
fn an_outline_shell_is_not_skin_and_hides_none() {
    let with_shell = |mut model: Model, shell: Shape| {
        model.meshes.extend(limb::piece("shell", &shell.inside_out()).meshes);
        model
    };
    let round_body = Shape::tube([0.0, 1.8], [limb::RINGS, limb::SIDES], |_, _| 0.168);
    let sleeve = limb::piece("sleeve", &limb::sleeve(|_, _| 0.01));
    assert_eq!(faults_at_rest(with_shell(limb::body(), round_body), sleeve), 0);
    let round_sleeve = limb::sleeve(|_, _| 0.014);
    assert_eq!(faults_at_rest(limb::body(), with_shell(tight(), round_sleeve)), 120);
}

#[test]
fn a_poke_between_two_frames_or_on_the_last_key_fails_and_keeps_the_frames_numbers() {
    let straight = Vec4::from(Quat::IDENTITY);
    let bent = Vec4::from(Quat::from_rotation_z(0.5));
    let keys = [
        (vec![0.0, 0.1, 0.115, 0.13, 0.2], vec![straight, straight, bent, straight, straight]),
        (vec![0.0, 0.2, 0.212], vec![straight, straight, bent]),
    ];
    for ((times, values), (frame, seconds)) in keys.into_iter().zip([(3, 0.115), (6, 0.212)]) {
        let mut body = bending(0.0);
        body.clips[0].duration = *times.last().unwrap();
        body.clips[0].tracks[0].times = times;
        body.clips[0].tracks[0].values = values;
        let stiff = limb::sleeve(|_, _| 0.01).model("stiff", &limb::bones(), limb::blended(10.0));
        let report = report(&wearing(body, [stiff]));
        assert_eq!((report.verdict, report.clips[1].frames), (Verdict::Red, 7));
        assert_eq!(report.spots[0].frame, frame);
        assert!((report.spots[0].seconds.unwrap() - seconds).abs() < 1e-4);
    }
}

#[test]
fn a_piece_that_only_passes_with_over_four_weights_is_amber_and_says_so() {
    // Seven bones share the lower half of the sleeve's weight. Cut to four, the upper bone's share grows.
    let mut joints = vec![("lower", None, Vec3::ZERO), ("upper", Some(0), Vec3::Y * 0.9)];
    joints.extend(["a", "b", "c", "d", "e", "f", "g"].map(|name| (name, Some(0), Vec3::ZERO)));
    let bones = crate::shapes::skeleton(&joints);
    let spread = |at: Vec3| {
        let upper = limb::blended(0.4)(at).on(1);
        muslin::rig::Weights::new(
            (2..9).map(|bone| (bone, (1.0 - upper) / 7.0)).chain([(1, upper)]),
        )
    };
    let skin = Shape::tube([0.0, 1.8], [limb::RINGS, limb::SIDES], |_, _| limb::RADIUS);
    let mut body = skin.model("limb", &bones, limb::blended(0.4));
    body.clips.push(limb::bend("bend", 50.0));
    let report =
        report(&wearing(body, [limb::sleeve(|_, _| 0.003).model("sleeve", &bones, spread)]));
    assert_eq!(report.verdict, Verdict::Amber);
    assert!(report.warnings[0].contains("cut to four"), "{:?}", report.warnings);
}
