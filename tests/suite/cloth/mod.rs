//! Tests of cloth that follows the body: morph targets, wrinkles, billows and rolled sleeves.

pub mod affixed;
mod billows;
mod channels;
mod command;
mod corpus;
#[cfg(feature = "gui")]
mod drawn;
mod godot;
mod maps;
mod rolled;
mod weights;

use std::sync::LazyLock;

use muslin::Progress;
use muslin::check::Report;
use muslin::fit::{Fitted, Options};
use muslin::glam::Quat;
use muslin::kit::{Recipe, Tailor};
use muslin::outfit::{Body, Looseness, Model, Outfit, Piece};
use muslin::rig::Pose;

use crate::demo::member;
use crate::shapes::{limb, wearing};

static SHIRT: LazyLock<Fitted> = LazyLock::new(|| grown(member("human"), "shirt", &[]));

/// A built-in recipe with some sliders set, grown and fitted.
fn grown(body: &Body, name: &str, sliders: &[(&str, f32)]) -> Fitted {
    let mut recipe = Recipe::built_in(name).unwrap();
    for (key, value) in sliders.iter() {
        recipe.set(key, value, None).unwrap();
    }
    let tailor = Tailor::new(body).unwrap();
    let bare = Outfit::new(body.clone());
    tailor.grow_and_fit(&bare, &[&recipe], &Options::default(), &Progress::default()).unwrap()
}

fn worn_on(body: Body, model: &Model) -> Outfit {
    let mut outfit = Outfit::new(body);
    outfit.add(Piece::new(outfit.body(), model.clone()).unwrap());
    outfit
}

fn refitted(outfit: &Outfit) -> Fitted {
    muslin::fit::fit(outfit, &[0], &Options::default(), &Progress::default()).unwrap()
}

#[track_caller]
fn assert_passes(report: &Report) {
    assert!(report.passed, "{:?}", report.spots.iter().find(|spot| spot.fails));
}

/// A sleeve 10 mm off the test limb, which bends toward -X in its one clip.
fn sleeved(looseness: Looseness, change: impl FnOnce(&mut Model)) -> Outfit {
    let mut body = limb::body();
    let mut sleeve = limb::piece("sleeve", &limb::sleeve(|_, _| 0.01));
    body.clips.push(limb::bend("bend", 90.0));
    sleeve.wear.looseness = looseness;
    change(&mut sleeve);
    wearing(body, [sleeve])
}

/// The rest pose with one bone turned, about an axis of the world at rest.
fn turned(body: &Body, bone: usize, turn: Quat) -> Pose {
    let mut pose = body.skeleton().rest().clone();
    let own = pose.world_from_bone[bone].to_scale_rotation_translation().1;
    pose.local[bone].rotation *= own.inverse() * turn * own;
    body.skeleton().resolve(&mut pose);
    pose
}

fn bent(outfit: &Outfit, degrees: f32) -> Pose {
    turned(outfit.body(), 1, Quat::from_rotation_z(degrees.to_radians()))
}

fn twisted(outfit: &Outfit, degrees: f32) -> Pose {
    turned(outfit.body(), 1, Quat::from_rotation_y(degrees.to_radians()))
}
