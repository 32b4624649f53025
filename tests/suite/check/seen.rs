//! What a player sees of a spot, and the three verdicts that follow from it.

use muslin::check::{Cause, Kind, Verdict};
use muslin::glam::{Vec3, Vec4};
use muslin::outfit::Model;
use muslin::rig::Target;

use super::{bending, report, report_with};
use crate::shapes::{Shape, clip, limb, wearing};
use crate::wardrobe::Folder;

/// A fine sleeve 10 mm off the skin, but 8 mm under it in a square of this side round each height.
fn windowed(windows: &[(f32, f32)]) -> Model {
    let radius = |y: f32, angle: f32| {
        let across = (angle - std::f32::consts::FRAC_PI_2).abs() * limb::RADIUS;
        let is_sunk = |&(middle, side): &(f32, f32)| (y - middle).abs().max(across) < side / 2.0;
        limb::RADIUS + if windows.iter().any(is_sunk) { -0.008 } else { 0.01 }
    };
    limb::piece("sleeve", &Shape::tube([0.4, 1.4], [200, 192], radius))
}

#[test]
fn spots_are_ranked_by_their_pixels_and_a_speck_fails_nothing() {
    let report = report(&wearing(bending(1.0), [windowed(&[(0.6, 0.032), (1.2, 0.062)])]));
    let views: Vec<_> = report.spots.iter().map(|spot| spot.view.as_ref().unwrap()).collect();
    assert_eq!(views.len(), 2);
    assert!((views[0].target[1] - 1.2).abs() < 0.03 && views[0].toward_eye[2] > 0.8);
    // From 2 m a metre is 468 pixels, so a square of 65 mm is 925 of them.
    assert!((780..1050).contains(&views[0].pixels[0]), "{views:?}");
    assert!((120..170).contains(&views[0].pixels[1]), "{views:?}");
    assert!(views[1].pixels[0] < views[0].pixels[0] / 3);
    assert_eq!((report.verdict, report.spots[0].cause), (Verdict::Red, Cause::TooTight));

    // One point of a fine skin stands 5 mm through the sleeve.
    let is_pimple = |y: f32, angle: f32| (y - 0.6).abs() < 0.001 && angle == 0.0;
    let skin = Shape::tube([0.0, 1.8], [360, 192], |y, angle| {
        limb::RADIUS + if is_pimple(y, angle) { 0.015 } else { 0.0 }
    });
    let body = Model { clips: bending(1.0).clips, ..limb::piece("limb", &skin) };
    let speck = super::report(&wearing(body, [windowed(&[])]));
    assert!(speck.spots[0].speck && !speck.spots[0].fails, "{:?}", speck.spots);
    assert_eq!(speck.verdict, Verdict::Green);
}

#[test]
fn a_hem_that_slides_under_the_skin_passes_and_a_poke_as_deep_further_in_fails() {
    let sinking_at = |height: f32| {
        let weigh =
            |at: Vec3| muslin::rig::Weights::only(usize::from((at.y - height).abs() < 0.012));
        let shape = Shape::tube([0.39, 0.8], [41, limb::SIDES], |_, _| limb::RADIUS + 0.004);
        let shrink = (Target::Scale(1), Vec4::ONE, Vec4::new(0.93, 1.0, 0.93, 0.0));
        let skin = Shape::tube([0.0, 1.8], [180, limb::SIDES], |_, _| limb::RADIUS);
        let mut body = skin.model("limb", &limb::bones(), |_| muslin::rig::Weights::only(0));
        body.clips.push(clip("shrink", 0.1, &[shrink]));
        report(&wearing(body, [shape.model("cuff", &limb::bones(), weigh)]))
    };
    let hem = sinking_at(0.395);
    assert!(hem.passed && hem.clips[1].faults > 0, "{:?}", hem.spots);
    assert!(hem.spots.iter().any(|spot| spot.cause == Cause::SlidingEdge));
    assert!(!sinking_at(0.6).passed);
}

#[test]
fn a_waistband_that_is_sunk_between_the_rings_of_a_coarse_body_fails_and_a_tucked_rim_passes() {
    let sunk_for = |width: f32| {
        // The rings of this skin are 300 mm apart, and the skirt ends between two of them.
        let skin = Shape::tube([0.0, 1.8], [6, limb::SIDES], |_, _| limb::RADIUS);
        let skirt = Shape::tube([0.5, 1.15], [65, limb::SIDES], |y, _| {
            limb::RADIUS + if y > 1.15 - width { -0.008 } else { 0.01 }
        });
        report(&wearing(limb::piece("limb", &skin), [limb::piece("skirt", &skirt)]))
    };
    let waistband = sunk_for(0.15);
    assert_eq!(waistband.verdict, Verdict::Red);
    assert_eq!((waistband.spots[0].kind, waistband.spots[0].cause), (Kind::Area, Cause::TooTight));
    let rim = sunk_for(0.03);
    assert!(rim.passed && rim.spots.is_empty(), "{:?}", rim.spots);
}

#[test]
fn a_lower_layer_is_judged_by_area_however_shallow_or_deep_it_is() {
    let through_coat = |out: f32, fail_layers: bool| {
        let bulge =
            |y: f32, angle: f32| if (y - 0.6).abs() < 0.06 && angle < 0.6 { out } else { -0.01 };
        let shirt = limb::piece("shirt", &limb::sleeve(|y, angle| 0.02 + bulge(y, angle)));
        let coat = limb::piece("coat", &limb::sleeve(|_, _| 0.02));
        report_with(&wearing(bending(1.0), [shirt, coat]), |options| {
            options.layers = vec![("shirt".to_owned(), 0), ("coat".to_owned(), 1)];
            options.fail_layers = fail_layers;
        })
    };
    let shallow = through_coat(0.002, true);
    assert_eq!((shallow.verdict, shallow.spots[0].kind), (Verdict::Red, Kind::LayerArea));
    assert!(shallow.clips[0].layer_faults == 0 && shallow.clips[0].layer_area_cm2 > 60.0);
    assert_eq!(through_coat(0.04, true).verdict, Verdict::Red);
    assert_eq!(through_coat(0.002, false).verdict, Verdict::Amber);
    assert_eq!(through_coat(-0.005, true).verdict, Verdict::Green);
}

#[test]
fn amber_exits_0_and_is_the_same_in_the_table_and_the_json() {
    let folder = Folder::empty();
    folder.model("still.glb", &limb::body());
    folder.model("moving.glb", &bending(10.0));
    folder.model("sleeve.glb", &limb::piece("sleeve", &limb::sleeve(|_, _| 0.01)));
    for (body, verdict) in [("still", "amber"), ("moving", "green")] {
        let json = folder.run(&format!("check {body}.glb sleeve.glb --json"));
        assert_eq!((json.code, json.json()["verdict"].as_str()), (0, Some(verdict)));
        assert_eq!(json.json()["pieces"][0]["verdict"], verdict);
        let table = folder.run(&format!("check {body}.glb sleeve.glb")).stdout;
        assert_eq!(table.contains("to look at: only the rest pose"), verdict == "amber", "{table}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn hairstyles_pass_on_their_own_heads_and_a_full_beard_on_three_others() {
    let path = |file: &str| crate::support::corpus(file).to_str().unwrap().to_owned();
    let clips = path("quaternius/clips/UAL1_13clips.glb");
    let folder = Folder::empty();
    let styles = [
        ("Female", ["Buns", "Long", "BuzzedFemale"]),
        ("Male", ["Buzzed", "SimpleParted", "Beard"]),
    ];
    for (sex, styles) in styles {
        let body = path(&format!("quaternius/body/Superhero_{sex}_FullBody.gltf"));
        for hair in styles.map(|style| path(&format!("quaternius/hair/Hair_{style}.gltf"))) {
            let run = crate::support::muslin(&[&"check", &body, &hair, &"--clip-file", &clips]);
            assert_eq!(run.code, 0, "{}", run.stdout);
        }
    }
    for name in ["woman", "heavy_woman", "strong_man"] {
        let body = path(&format!("makehuman-bodies/{name}/body.glb"));
        let out = folder.path(name);
        let run = crate::support::muslin(&[
            &"grow",
            &body,
            &"beard_full",
            &"--clip-file",
            &clips,
            &"--out",
            &out,
        ]);
        assert_eq!(run.code, 0, "{}", run.stdout);
    }
}
