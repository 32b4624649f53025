//! What version 0.1.0 promised: its flags, its JSON, its exit codes and its stored files.
//!
//! Every fixture here was made by that release, and is never made again by a later one. `wardrobe/`
//! is the demo's goblin with a recipe, a brought mesh and hair, built and signed off, and with the
//! mesh's spots accepted. `scout.look` is its look, packed. `record.py` wrote the rest.

mod interface;
mod stored;

use std::path::Path;

use crate::wardrobe::Folder;

fn stored_wardrobe() -> Folder {
    let folder = Folder::empty();
    folder.copy_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/release/wardrobe"), "");
    folder
}
