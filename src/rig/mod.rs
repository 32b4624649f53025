//! Skeletons, clips, posing and skinning; limbs and humanoid landmarks.

mod clip;
mod hinges;
mod humanoid;
mod kinship;
mod limbs;
mod names;
mod retarget;
mod skeleton;
mod skin;
mod weights;

pub use clip::{Clip, FRAMES_PER_SECOND, Interpolation, Target, Track};
pub(crate) use hinges::{Frame, Hinge, Strut};
pub use humanoid::{BoneMap, Humanoid, Region, Side};
pub(crate) use kinship::Kinship;
pub(crate) use limbs::limb_of_each_bone;
pub(crate) use names::{match_bones, words};
pub(crate) use retarget::bind_clips;
pub use skeleton::{Bone, MorphSlot, Pose, Skeleton, Transform};
pub use skin::{Joint, Skin};
pub use weights::Weights;
