//! The files that the release wrote, and the hashes that keep built files valid between versions.

use muslin::Progress;
use muslin::check::check;
use muslin::outfit::Look;
use muslin::wardrobe::{State, Verdict};
use serde_json::Value;

use super::stored_wardrobe;
use crate::wardrobe::Folder;

fn assert_reviews_stand(folder: &Folder, state: State) {
    let cells = folder.open().grid().unwrap();
    let cell = |piece: &str| cells.iter().find(|cell| cell.piece == piece).unwrap();
    assert_eq!(cell("vambrace").verdict, Some(Verdict::Approved));
    assert_eq!(cell("vambrace").note, "Sits well at the elbow.");
    assert_eq!(cell("greave").verdict, Some(Verdict::SentBack));
    assert_eq!(cell("greave").note, "The calf shows.");
    assert!(!cell("greave").worst_spot.as_ref().unwrap().fails, "its faults were accepted");
    assert!(cells.iter().all(|cell| cell.state == state), "{cells:#?}");
}

#[test]
fn the_releases_wardrobe_opens_whole_without_a_build() {
    let folder = stored_wardrobe();
    let before = folder.files();
    // The release made its hashes of inputs another way, so its files are due for one build.
    assert_reviews_stand(&folder, State::Stale);
    assert!(folder.run("review .").stdout.contains("greave on goblin: The calf shows."));

    let wardrobe = folder.open();
    let packed = include_bytes!("scout.look");
    let look = wardrobe.unpack(packed).unwrap();
    assert_eq!(look.wears, ["vambrace", "greave"]);
    assert_eq!(look.hair.as_deref(), Some("crop/black"));
    assert_eq!(look.tint, Some([0x7a, 0x9a, 0x60, 0x80]));
    assert_eq!(wardrobe.look("scout").map(Look::pack).unwrap().unwrap(), packed);

    let dressed = wardrobe.dress(&look).unwrap();
    let worn: Vec<&str> = dressed.outfit.pieces().iter().map(|it| it.name.as_str()).collect();
    assert_eq!(worn, ["vambrace", "greave", "hair_crop"]);
    let mask = dressed.outfit.pieces()[0].wear.mask.as_ref().unwrap();
    assert_eq!(mask.covers.len(), 106);
    assert!(mask.body_hash == dressed.outfit.body().hash());
    let report = check(&dressed.outfit, &dressed.options, &Progress::default()).unwrap();
    assert!(report.passed);
    assert_eq!(report.spots.iter().filter(|spot| spot.accepted).count(), 6);
    assert!(folder.files() == before);
}

#[test]
fn the_releases_sign_offs_accepted_spots_and_scalp_outlive_a_build() {
    let folder = stored_wardrobe();
    let kept = || ["reviews.toml", "sets/goblin/scalp.json"].map(|file| folder.read(file));
    let before = kept();
    let built = folder.build();
    assert!(built.passed && built.fits.iter().all(|fit| fit.rebuilt), "{built:#?}");
    assert_eq!(built.fits.len(), 3);
    assert_reviews_stand(&folder, State::Passed);
    assert!(kept() == before);
}

#[test]
fn the_same_sources_give_the_pinned_hashes() {
    let folder = stored_wardrobe();
    // Without `mask_only` the greave goes through every stage of the fit.
    folder.write("pieces/shin/greave.toml", "stuff = \"plate\"");
    let folder = folder.built();
    let hashes = |field: &str, files: &[&str]| -> Vec<String> {
        let hash = |file: &&str| {
            let manifest: Value = serde_json::from_str(&folder.read(file)).unwrap();
            manifest[field].as_str().unwrap().to_owned()
        };
        files.iter().map(hash).collect()
    };
    let vambrace = "fitted/goblin/forearm/vambrace.json";
    let greave = "fitted/goblin/shin/greave.json";
    let hair = "sets/goblin/hair_crop.json";
    assert_eq!(
        hashes("shape_hash", &[vambrace, greave]),
        ["f050109cedd19191", "44540177476f7856"],
        "the same sources now give another shape: raise FIT_REVISION in src/fit/mod.rs, so that \
         users' wardrobes are built again, and pin the new hashes here"
    );
    assert_eq!(
        hashes("inputs_hash", &[vambrace, greave, hair]),
        ["8e256238f1c8e5d3", "89824e5a1776b9a4", "903051022b50770a"],
        "this makes every user's built files stale: pin the new hashes only if FIT_REVISION was \
         raised, and otherwise keep what is hashed as it was"
    );
}
