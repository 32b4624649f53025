//! What a fit costs on one thread: against a check of the skin, and as pieces are stacked.

use muslin::Progress;
use muslin::check::{self, Parts, check};
use muslin::fit::{Options, fit};
use muslin::formats::Inputs;
use muslin::outfit::Outfit;

use crate::shapes::{limb, wearing};
use crate::spoiling::spoilt;
use crate::{Target, quaternius, race, race_for, ranger, show};

/// A fit takes seconds, so it gets fewer turns than the other benchmarks' rivals.
const TURNS: usize = 2;

pub fn run() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    one_thread.install(stacked);
    one_thread.install(the_ranger);
}

fn fitted(outfit: &Outfit) -> muslin::fit::Fitted {
    let all = Vec::from_iter(0..outfit.pieces().len());
    fit(outfit, &all, &Options::default(), &Progress::default()).unwrap()
}

/// Sleeves that lie one over another, 3 mm apart, and are all pinched into the limb.
fn stacked() {
    let [few, many] = [2, 20].map(|count| {
        let mut body = limb::body();
        body.clips.push(limb::bend("bend", 40.0));
        let sleeve = |layer: u8| {
            let gap = |y: f32| if (y - 0.9).abs() < 0.11 { -0.01 } else { 0.01 };
            let shape = limb::sleeve(|y, _| gap(y) + 0.003 * f32::from(layer));
            limb::piece(&format!("sleeve_{layer}"), &shape)
        };
        wearing(body, (0..count).map(sleeve))
    });
    let [few, many] = race([&mut || drop(fitted(&few)), &mut || drop(fitted(&many))]);
    show("twenty stacked pieces against two", many / few, "times", Target::AtMost(15.0));
}

fn the_ranger() {
    let Some(corpus) = quaternius() else { return };
    let mut inputs = Inputs::new(corpus.join("body/Superhero_Female_FullBody.gltf"));
    inputs.clip_files.push(corpus.join("clips/UAL1_13clips.glb"));
    inputs.pieces = ranger::PIECES.map(|name| corpus.join(format!("outfits/{name}.gltf"))).to_vec();
    let authored = inputs.load().unwrap().outfit;
    let mut skin_only = check::Options::default();
    skin_only.parts = Parts::NONE;
    skin_only.parts.skin = true;
    let mut result = None;
    let [fit, skin] = race_for(
        TURNS,
        [&mut || result = Some(fitted(&authored)), &mut || {
            drop(check(&authored, &skin_only, &Progress::default()).unwrap())
        }],
    );
    show("the Ranger's fit, with its report", fit / skin, "skin checks", Target::AtMost(15.0));
    for (before, after) in authored.pieces().iter().zip(result.unwrap().outfit.pieces()) {
        let spoilt = spoilt(authored.body(), before, after);
        for (way, count) in [("creased", spoilt.creased), ("stretched", spoilt.stretched)] {
            show(
                &format!("{}: edges {way}", before.name),
                count.into(),
                "in 1000",
                Target::AtMost(10.0),
            );
        }
    }
}
