//! Skeletons, clips, posing and skinning; limbs and humanoid landmarks.

mod anatomy;
mod clip;
mod hinges;
mod humanoid;
mod kinship;
mod limbs;
mod names;
mod piece_rig;
mod retarget;
mod skeleton;
mod skin;
mod springs;
mod test_clips;
mod weights;

pub(crate) use anatomy::{Anatomy, with_fingers_by_name};
pub use clip::{Clip, FRAMES_PER_SECOND, Interpolation, Target, Track};
pub(crate) use hinges::{Frame, Hinge, Strut};
pub use humanoid::{BoneMap, Humanoid, Region, Side};
pub(crate) use humanoid::{RoleBones, all_roles, resolve_bone_map, roles_as_far_as_known};
pub(crate) use limbs::limb_of_each_bone;
pub(crate) use names::{match_bones, words};
pub(crate) use piece_rig::PieceRig;
pub(crate) use retarget::{Binding, BoundClips, bind_clips, roles_of_clips};
pub use skeleton::{Bone, MorphSlot, Pose, Skeleton, Transform};
pub use skin::{Joint, Skin};
pub(crate) use springs::{
    Chain, Collider, ColliderGroup, ColliderShape, Spring, SpringJoint, Springs, made_up_tail,
};
pub(crate) use test_clips::test_clips;
pub use weights::Weights;
