//! The one way from models and settings to a dressed, fitted body.
//!
//! The command line, a wardrobe's build and the window each convert what their user wrote or chose
//! into the settings here, and call the same steps:
//!
//! 1. [`read_skin`], [`bind_clips`] and [`ClipPicks::apply`] make a [`LoadedBody`].
//! 2. A brought mesh goes through [`locate_mesh`] and [`finish_mesh`]. A recipe goes through
//!    [`PieceSettings::apply_to_recipe`] and [`LoadedBody::grow`].
//! 3. [`fit_pieces`] fits some of an outfit's pieces in the company of the rest.
//!
//! Nothing here knows where its models and settings came from.

mod body;
mod fitting;
mod hair;
mod hang;
mod memo;
mod mesh;
mod rule;
mod settings;

pub(crate) use body::{
    BareSkin, BodySettings, ClipPicks, Hold, LoadedBody, TestClips, bind_clips, read_skin,
    with_bone_map,
};
pub(crate) use fitting::{PieceKind, fit_pieces, measure_movement, shape_hash};
pub(crate) use hair::{HairChoice, hair_of_look, in_each_hair_style};
pub(crate) use memo::Memo;
pub(crate) use mesh::{PreparedMesh, apply_wear, finish_mesh, locate_mesh};
pub(crate) use rule::{RuleSettings, rule_fingerprint};
pub(crate) use settings::PieceSettings;
