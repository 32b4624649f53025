//! What the commands do with saved reviews, awkward arguments, and a disk or a pipe that fails.

mod arguments;
mod outputs;
#[cfg(feature = "gui")]
mod reports;
mod saved_reviews;
#[cfg(target_os = "linux")]
mod streams;
mod warnings;

use muslin::outfit::Model;

use crate::shapes::limb;
use crate::support::Run;
use crate::wardrobe::Folder;

/// `limb.glb`, which bends, and `sleeve.glb`, which its skin is 8 mm through.
fn limb_and_sleeve() -> Folder {
    let folder = Folder::empty();
    folder.model("limb.glb", &Model { clips: vec![limb::bend("bend", 30.0)], ..limb::body() });
    folder.model("sleeve.glb", &limb::piece("sleeve", &limb::pinched(0.008)));
    folder
}

/// The demo's goblin, which has the bones that a recipe needs, with one short clip.
const GOBLIN: &[u8] = include_bytes!("../release/wardrobe/bodies/goblin.glb");

#[track_caller]
fn assert_refused(run: &Run, words: &[&str]) {
    assert!(run.code == 2 && words.iter().all(|word| run.stderr.contains(word)), "{run:?}");
}
