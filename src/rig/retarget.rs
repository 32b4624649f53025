//! Playing one file's clips on another file's skeleton.

use super::{Clip, Skeleton, Target, Track, match_bones};

/// Clips bound to a body's skeleton, and what the user should know about it.
pub(crate) struct BoundClips {
    /// Those that move at least one of the body's bones.
    pub clips: Vec<Clip>,
    pub warnings: Vec<String>,
}

/// Binds clips made for `from` to `to`, by bone name.
pub(crate) fn bind_clips(clips: &[Clip], from: &Skeleton, to: &Skeleton) -> BoundClips {
    let bones = match_bones(from, to);
    let bind_track = |track: &Track| {
        let target = match track.target {
            Target::Translation(bone) => Target::Translation(bones[bone]?),
            Target::Rotation(bone) => Target::Rotation(bones[bone]?),
            Target::Scale(bone) => Target::Scale(bones[bone]?),
            Target::Morph(slot) => {
                let name = &from.morphs()[slot].name;
                Target::Morph(to.morphs().iter().position(|known| known.name == *name)?)
            }
        };
        Some(Track { target, ..track.clone() })
    };
    let bind_clip = |clip: &Clip| {
        let tracks: Vec<Track> = clip.tracks.iter().filter_map(bind_track).collect();
        (!tracks.is_empty()).then(|| Clip {
            name: clip.name.clone(),
            duration: clip.duration,
            tracks,
        })
    };
    BoundClips { clips: clips.iter().filter_map(bind_clip).collect(), warnings: Vec::new() }
}
