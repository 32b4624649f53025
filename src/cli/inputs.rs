//! The arguments that name a body, its pieces and its clips.
