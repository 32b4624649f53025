//! What the window does for each step of a dragged slider: regrow the shirt, check the clip on show,
//! and then the others.

use muslin::Progress;
use muslin::check::{Checker, Options};
use muslin::formats::Inputs;
use muslin::kit::{Recipe, Tailor};
use muslin::outfit::Outfit;

use crate::{Target, quaternius, race, show};

pub fn run() {
    let demo = Outfit::new(muslin::demo::body("human").unwrap());
    drag("the demo", &demo, &["trousers"], [Target::AtMost(250.0), Target::None]);
    let Some(corpus) = quaternius() else { return };
    let mut inputs = Inputs::new(corpus.join("body/Superhero_Female_FullBody.gltf"));
    inputs.clip_files.push(corpus.join("clips/UAL1_13clips.glb"));
    let bare = inputs.load_unsplit().unwrap().outfit;
    drag("Quaternius", &bare, &[], [Target::AtMost(150.0), Target::AtMost(1000.0)]);
}

/// Each time runs from the slider's move, and the clip on show is the longest.
fn drag(name: &str, bare: &Outfit, others: &[&str], [for_curve, for_all]: [Target; 2]) {
    let tailor = Tailor::new(bare.body()).unwrap();
    let recipes: Vec<Recipe> =
        others.iter().chain(&["shirt"]).map(|name| Recipe::built_in(name).unwrap()).collect();
    let (worn, indices) = tailor.dress(bare, &recipes.iter().collect::<Vec<_>>()).unwrap();
    let regrown = || {
        let mut shirt = recipes[others.len()].clone();
        shirt.set("taut", 0.3, None).unwrap();
        tailor.dress(&worn, &[&shirt]).unwrap().0
    };
    let shirt_points =
        |outfit: &Outfit| outfit.pieces()[indices[others.len()]].surface().points().to_vec();
    assert!(shirt_points(&regrown()) != shirt_points(&worn), "the slider did nothing");

    let clips = bare.body().clips();
    let longest = (0..clips.len()).max_by_key(|&clip| clips[clip].frames());
    let checker = || Checker::new(&regrown(), &Options::default()).unwrap();
    let [shape, curve, all] = race([
        &mut || drop(regrown()),
        &mut || drop(checker().sweep(longest, &Progress::default()).unwrap()),
        &mut || drop(checker().sweep_all(&Progress::default()).unwrap()),
    ]);
    show(&format!("{name}: the new shape"), shape, "ms", Target::AtMost(50.0));
    show(&format!("{name}: the longest clip's curve"), curve, "ms", for_curve);
    show(&format!("{name}: all {} clips", clips.len()), all, "ms", for_all);
}
