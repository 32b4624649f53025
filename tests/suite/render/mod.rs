//! The renderer and the sheets. What draws is in the modules named `opengl`.

mod opengl;
mod sheets;

use muslin::outfit::{Model, Outfit};

use crate::shapes::{limb, wearing};

/// A limb that bends, in a sleeve that its skin is 9 mm through.
fn pinched() -> Outfit {
    let body = Model { clips: vec![limb::bend("bend", 40.0)], ..limb::body() };
    wearing(body, [limb::piece("sleeve", &limb::pinched(0.009))])
}
