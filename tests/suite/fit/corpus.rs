use muslin::check::{ClipReport, Report};
use muslin::fit::Fitted;
use muslin::formats::{Inputs, read_bytes, to_glb};
use muslin::outfit::{Body, Outfit};

use super::fitted;
use crate::check::corpus::case;
use crate::check::report;
use crate::spoiling::spoilt;
use crate::support::corpus;

fn judged(report: &Report) -> impl Iterator<Item = &ClipReport> + Clone {
    report.clips.iter().filter(|clip| !clip.excused)
}

fn per_pose(report: &Report, of_clip: fn(&ClipReport) -> f32) -> f32 {
    judged(report).map(of_clip).sum::<f32>()
        / judged(report).map(|clip| clip.frames as f32).sum::<f32>()
}

fn assert_clean(fitted: &Fitted) {
    assert!(fitted.report.passed, "{:?}", fitted.report.spots.first());
    assert!(judged(&fitted.report).all(|clip| clip.faults == 0));
    assert!(fitted.report.clips.iter().all(|clip| clip.holes == 0));
}

fn assert_mostly_masked(fitted: &Fitted) {
    let (masked, covered) = fitted
        .pieces
        .iter()
        .fold((0, 0), |sum, fit| (sum.0 + fit.masked_points, sum.1 + fit.covered_points));
    assert!(10 * masked >= 7 * covered && covered > 2000, "{masked} of {covered}");
}

fn on(body: &str, pieces: &[&str]) -> Outfit {
    let mut inputs =
        Inputs::new(corpus(&format!("quaternius/body/Superhero_{body}_FullBody.gltf")));
    inputs.pieces = pieces.iter().map(|piece| corpus(piece)).collect();
    inputs.clip_files.push(corpus("quaternius/clips/UAL1_13clips.glb"));
    inputs.load().unwrap().outfit
}

/// One of the MakeHuman bodies in one of its garments, with the thirteen clips.
pub fn on_makehuman(body: &str, garment: &str) -> Outfit {
    let file = |stem: &str| corpus(&format!("makehuman-bodies/{body}/{stem}.glb"));
    let mut inputs = Inputs::new(file("body"));
    inputs.pieces.push(file(garment));
    inputs.clip_files.push(corpus("quaternius/clips/UAL1_13clips.glb"));
    inputs.load().unwrap().outfit
}

#[test]
#[ignore = "needs the corpus"]
fn the_ranger_passes_and_is_still_the_ranger() {
    let authored = case("ranger");
    let fitted = fitted(&authored);
    assert_clean(&fitted);
    assert_mostly_masked(&fitted);
    assert!(fitted.report.under_points >= report(&authored).under_points);
    assert!(per_pose(&fitted.report, |clip| clip.mean_area_cm2 * clip.frames as f32) < 2.0);

    let mut moves = Vec::new();
    let mut flipped = 0;
    let mut triangles = 0;
    for (before, after) in authored.pieces().iter().zip(fitted.outfit.pieces()) {
        let spoilt = spoilt(authored.body(), before, after);
        assert!(spoilt.creased <= 10.0 && spoilt.stretched <= 10.0, "{}: {spoilt:?}", before.name);
        let written = read_bytes("written", &to_glb(after.model()).unwrap()).unwrap();
        assert_eq!(written.meshes.len(), before.meshes().len());
        for (before, after) in before.meshes().iter().zip(&written.meshes) {
            assert!(
                (&before.triangles, &before.uvs, &before.colours)
                    == (&after.triangles, &after.uvs, &after.colours)
            );
            let pixels =
                |mesh: &muslin::outfit::Mesh| mesh.material.base_texture.clone().unwrap().bytes;
            assert!(before.material.name == after.material.name && pixels(before) == pixels(after));
            let was = muslin::pose::vertices(before, authored.body().skeleton().rest());
            let now = muslin::pose::vertices(after, written.skeleton.rest());
            moves.extend(was.iter().zip(&now).map(|(was, now)| was.distance(*now) * 1000.0));
            for face in &before.triangles {
                let [old, new] = [&was, &now]
                    .map(|at| face.map(|i| at[i as usize]))
                    .map(|[a, b, c]| (b - a).cross(c - a));
                flipped += usize::from(old.dot(new) < 0.0);
                triangles += 1;
            }
        }
    }
    let mean = moves.iter().sum::<f32>() / moves.len() as f32;
    let most = moves.iter().copied().fold(0.0, f32::max);
    assert!(mean <= 3.5 && most <= 50.0, "moved {mean} mm on average and {most} at most");
    assert!(1000 * flipped < triangles, "{flipped} flipped");
}

#[test]
#[ignore = "needs the corpus"]
fn the_peasant_passes() {
    let fitted = fitted(&case("peasant"));
    assert_clean(&fitted);
    assert_mostly_masked(&fitted);
}

#[test]
#[ignore = "needs the corpus"]
fn a_fit_to_half_the_clips_holds_in_the_other_half() {
    let authored = case("ranger");
    let with_half = |outfit: &Outfit, parity: usize| {
        let mut body = Body::clone(authored.body());
        let mut index = parity;
        body.retain_clips(|_| (index.is_multiple_of(2), index += 1).0);
        let mut halved = Outfit::new(body);
        for piece in outfit.pieces().iter() {
            halved.add(piece.clone());
        }
        halved
    };
    for parity in [0, 1] {
        let unseen = report(&with_half(&fitted(&with_half(&authored, parity)).outfit, 1 - parity));
        let faults = per_pose(&unseen, |clip| clip.faults as f32);
        assert!(faults < 0.3, "{faults} faults a pose");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_female_ranger_fits_the_male_body() {
    let pieces = ["Body", "Legs", "Feet"]
        .map(|part| format!("quaternius/outfits/Female_Ranger_{part}.gltf"));
    assert_clean(&fitted(&on("Male", &pieces.each_ref().map(String::as_str))));
}

#[test]
#[ignore = "needs the corpus"]
fn unrigged_clothes_go_onto_both_bodies() {
    let pieces = ["Shirt-MakeHumanTShirt", "Pants-SkinnyJeans", "fedora", "shoes03"]
        .map(|name| format!("makehuman/{name}.obj"));
    for body in ["Female", "Male"] {
        let fitted = fitted(&on(body, &pieces.each_ref().map(String::as_str)));
        let slots: Vec<&str> =
            fitted.pieces.iter().map(|fit| fit.placed_in.as_deref().unwrap()).collect();
        assert_eq!(slots, ["chest", "legs", "head", "feet"]);
        assert_clean(&fitted);
    }
}
