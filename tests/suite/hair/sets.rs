//! Sets of hair in a wardrobe, and which side the gate refuses when hair and a head disagree.

use muslin::kit::hair::Style;
use muslin::outfit::{HairColour, Look};
use muslin::wardrobe::{BuildOptions, Built, Rule, Wardrobe};
use muslin::{Progress, demo, formats};
use tempfile::TempDir;

use super::scalp::swollen;

const HUMAN: &str = r#"version = 1
clips = ["hit"]
sets.men.heads = ["human", "youth"]
heads.human = { hair = "men", beards = "men" }
heads.youth = { hair = "men" }
"#;

/// Two heads that share a crop, one of which also wears a beard.
struct Salon(TempDir);

impl Salon {
    fn new() -> Self {
        let salon = Self(tempfile::tempdir().unwrap());
        salon.write("bodies/human.glb", demo::body_glb("human").unwrap());
        salon.write("bodies/human.toml", HUMAN);
        salon.write("heads/youth.glb", demo::head_glb("youth").unwrap());
        salon.add_style("hair/hair_crop");
        salon.add_style("beard/beard_chin");
        salon
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        formats::write_atomic(self.0.path().join(path), bytes.as_ref()).unwrap();
    }

    fn read(&self, path: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(path)).unwrap()
    }

    fn add_style(&self, path: &str) {
        let style = Style::built_in(path.split_once('/').unwrap().1).unwrap();
        self.write(&format!("pieces/{path}.toml"), style.to_toml());
    }

    fn open(&self) -> Wardrobe {
        Wardrobe::open(self.0.path()).unwrap()
    }

    fn build(&self) -> Built {
        self.open().build(&BuildOptions::default(), &Progress::default()).unwrap()
    }
}

/// Each refusal's rule and the name of its file.
fn refused(built: &Built) -> Vec<(Rule, &str)> {
    built
        .refusals
        .iter()
        .map(|refusal| (refusal.rule, refusal.file.rsplit(['/', '\\']).next().unwrap()))
        .collect()
}

#[test]
fn a_set_is_built_once_and_its_manifests_name_each_head() {
    let salon = Salon::new();
    let built = salon.build();
    assert!(
        built.passed && built.fits.len() == 2 && built.fits.iter().all(|fit| fit.rebuilt),
        "{built:?}"
    );
    let heads = |style: &str| {
        let manifest: serde_json::Value =
            serde_json::from_slice(&salon.read(&format!("sets/men/{style}.json"))).unwrap();
        let heads = manifest["heads"].as_array().unwrap().iter();
        heads
            .map(|head| {
                format!(
                    "{} {}",
                    head["head"].as_str().unwrap(),
                    head["hash"].as_str().unwrap().len()
                )
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(heads("hair_crop"), ["human 16", "youth 16"]);
    assert_eq!(heads("beard_chin"), ["human 16"]);

    let files = || {
        ["hair_crop.glb", "hair_crop.json", "scalp.json"]
            .map(|file| salon.read(&format!("sets/men/{file}")))
    };
    let before = files();
    assert!(salon.build().fits.iter().all(|fit| fit.passed && !fit.rebuilt));
    assert!(before == files());
    std::fs::remove_dir_all(salon.0.path().join("sets")).unwrap();
    assert!(salon.build().passed && before == files());
}

#[test]
fn a_changed_head_is_refused_and_the_hair_keeps_its_bytes() {
    let salon = Salon::new();
    assert!(salon.build().passed);
    let files =
        || ["hair_crop.glb", "scalp.json"].map(|file| salon.read(&format!("sets/men/{file}")));
    let before = files();
    salon.write("heads/youth.glb", formats::to_glb(&swollen(0.016)).unwrap());
    for _ in 0..2 {
        assert_eq!(refused(&salon.build()), [(Rule::HeadMisfit, "youth.glb")]);
    }
    assert!(before == files());
    salon.write("heads/youth.glb", demo::head_glb("veteran").unwrap());
    assert!(salon.build().passed && before == files());
}

#[test]
fn new_hair_that_fails_on_one_head_is_the_one_refused() {
    let salon = Salon::new();
    salon.write("bodies/human.toml", HUMAN.replace("[\"human\", \"youth\"]", "[\"human\"]"));
    salon.write("heads/youth.glb", formats::to_glb(&swollen(0.016)).unwrap());
    let built = salon.build();
    assert_eq!(refused(&built), [(Rule::HairMisfit, "hair_crop.glb")]);
    assert!(built.refusals[0].cause.contains("youth"), "{:?}", built.refusals);

    // The remedy that it gives.
    salon.write("bodies/human.toml", HUMAN);
    std::fs::remove_file(salon.0.path().join("sets/men/scalp.json")).unwrap();
    assert!(salon.build().passed);
}

#[test]
fn a_head_of_another_race_is_refused_against_the_installed_set() {
    let salon = Salon::new();
    assert!(salon.build().passed);
    salon.write("bodies/elf.glb", demo::body_glb("elf").unwrap());
    salon.write("bodies/elf.toml", "version = 1\nclips = [\"hit\"]\nheads.elf.hair = \"men\"");
    assert_eq!(refused(&salon.build()), [(Rule::HeadMisfit, "elf.glb")]);
}

#[test]
fn the_gate_alone_refuses_what_is_unchecked_or_tampered_with() {
    let salon = Salon::new();
    salon.build();
    salon.write("heads/youth.glb", demo::head_glb("veteran").unwrap());
    salon.write("sets/men/beard_chin.glb", salon.read("sets/men/hair_crop.glb"));
    let mut options = BuildOptions::default();
    options.gate_only = true;
    let built = salon.open().build(&options, &Progress::default()).unwrap();
    assert_eq!(
        refused(&built),
        [(Rule::ContradictsManifest, "beard_chin.glb"), (Rule::MissingCheck, "hair_crop.glb")]
    );
    assert!(salon.build().passed);
}

#[test]
fn a_look_wears_its_head_and_hair_and_a_body_with_no_set_stays_bald() {
    let salon = Salon::new();
    salon.write("bodies/orc.glb", demo::body_glb("orc").unwrap());
    salon.write(
        "looks/boy.toml",
        "version = 1\nbody = \"human\"\nhead = \"youth\"\nhair = \"crop/red/chin\"",
    );
    assert_eq!(refused(&salon.build()), [(Rule::LookOtherBody, "boy.toml")]);
    let wardrobe = salon.open();
    let worn = |look: &Look| {
        let outfit = wardrobe.dress(look).unwrap().outfit;
        outfit.pieces().iter().map(|piece| piece.name.clone()).collect::<Vec<_>>()
    };
    let mut look = wardrobe.look("boy").unwrap().clone();
    let boy = wardrobe.dress(&look).unwrap().outfit;
    assert_eq!(boy.body().surface().points(), crate::demo::headed("youth").surface().points());
    assert_eq!(
        boy.pieces()[0].meshes()[0].material.base_colour.truncate(),
        HairColour::Red.linear()
    );
    look.head = None;
    assert_eq!(worn(&look), ["hair_crop", "beard_chin"]);
    look.hair = Some("auto".into());
    assert_eq!(worn(&look)[0], "hair_crop");
    look.body = "orc".into();
    assert!(worn(&look).is_empty());
    look.hair = Some("crap/red".into());
    assert!(wardrobe.dress(&look).unwrap_err().to_string().contains("\"crop\""));
}

#[test]
fn rows_that_name_nothing_or_a_path_are_errors() {
    let salon = Salon::new();
    for (from, to, cause) in [
        ("heads.youth", "heads.yuoth", "\"youth\""),
        ("beards = \"men\"", "beards = \"mem\"", "\"men\""),
        ("version = 1", "version = 1\nsets.\"../up\".heads = [\"human\"]", "letters"),
    ] {
        salon.write("bodies/human.toml", HUMAN.replace(from, to));
        let message = Wardrobe::open(salon.0.path()).unwrap_err().to_string();
        assert!(message.contains("human.toml") && message.contains(cause), "{message}");
    }
}
