//! Bodies, pieces, places and masks, and the one dresser that puts any piece on.

mod between_frames;
mod binder;
mod body;
mod bone_roles;
mod clip_info;
mod dresser;
mod ears;
mod facing;
mod flex;
mod full_rig;
mod hairdo;
mod hand_pose;
mod head;
mod identity;
mod levels;
mod look;
mod looseness;
mod mask;
mod material;
mod mesh;
mod model;
mod modular;
mod morphs;
mod opacity;
mod own_bones;
mod own_motion;
mod piece;
mod pins;
mod place;
mod scalp;
mod slots;
mod surface;
mod transform;
mod wear;
mod wrinkle_maps;

pub use body::Body;
pub(crate) use body::{Rig, STANDARD_HEIGHT};
pub(crate) use clip_info::{ClipInfo, ClipKind, ClipSource};
pub use dresser::{Drawn, Outfit};
pub(crate) use ears::is_long_hair;
pub(crate) use flex::Flex;
#[cfg(feature = "gui")]
pub(crate) use flex::PULLS;
pub(crate) use full_rig::FullRig;
pub use hairdo::{HairColour, Hairdo};
pub(crate) use hand_pose::{Fade, HandPose, degrees_of_turn, turn_of_degrees};
pub(crate) use identity::{ClipId, Moment, REST_NAME, SurfaceId};
pub(crate) use levels::{
    at_levels, family_name, family_of, level_in_name, name_at_level, nearest_level,
};
pub use look::Look;
pub(crate) use look::{linear_from_srgb, srgb_from_linear};
pub(crate) use looseness::Swell;
pub use looseness::{Billow, Looseness};
pub use mask::{Mask, MaskPoint};
pub use material::{AlphaMode, Material, Texture};
pub use mesh::{Mesh, Morph};
pub use model::{Model, Source};
pub(crate) use morphs::MORPH_CLIP;
pub(crate) use opacity::{Opacity, Stop};
pub(crate) use own_bones::{OwnBone, OwnBones};
pub(crate) use own_motion::OwnMotion;
pub use piece::Piece;
pub(crate) use pins::{Pin, pinned_share};
pub use place::Place;
pub(crate) use scalp::{Dome, Survey, angles, direction};
pub use scalp::{Landmark, Landmarks, Scalp};
pub use slots::{DEFAULT_SLOTS, Slot, guess_places};
pub use surface::Surface;
pub(crate) use surface::SurfaceMorph;
pub use wear::{Carry, Judge, Stuff, Wear};
pub use wrinkle_maps::WrinkleMaps;

/// One millimetre, in metres.
pub(crate) const MM: f32 = 0.001;
