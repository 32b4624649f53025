//! Which of a file's bones Muslin takes for which part of a humanoid, for the user to see and correct.

use super::{Body, Model};
use crate::rig::{BoneMap, roles_as_far_as_known, roles_of_clips, with_fingers_by_name};

impl Body {
    /// The name of the bone in each role that is known, even if the body is no whole humanoid.
    pub(crate) fn bone_map(&self) -> BoneMap {
        let roles = self.roles().unwrap_or_else(|_| roles_as_far_as_known(self.skeleton()));
        with_fingers_by_name(self.skeleton(), roles)
    }
}

impl Model {
    /// The name of the bone in each role that is known, when the model is worn or its clips are played.
    pub(crate) fn bone_map(&self) -> BoneMap {
        let of_clips =
            (!self.clips.is_empty()).then(|| roles_of_clips(&self.skeleton, &self.clips));
        let roles =
            of_clips.and_then(Result::ok).unwrap_or_else(|| roles_as_far_as_known(&self.skeleton));
        with_fingers_by_name(&self.skeleton, roles)
    }
}
