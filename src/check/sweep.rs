//! Running the rule over the frames of clips.

use std::ops::Range;

use rayon::prelude::*;

use super::marks::Marks;
use super::{Checker, Finding, Tally};
use crate::geometry::lanes::LANES;
use crate::outfit::{ClipId, Moment};
use crate::rig::Pose;
use crate::{Error, Progress, Result};

/// The results of one clip, or of the rest pose.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Sweep {
    /// The index of the body's clip; none for the rest pose.
    pub clip: Option<usize>,
    /// For each frame, a tally for each piece.
    pub frames: Vec<Vec<Tally>>,
    /// The worst moment of each faulty point, from which the spots are made.
    pub(super) marks: Marks,
}

impl Checker {
    /// Checks every frame of one of the body's clips, or with `None` the rest pose.
    pub fn sweep(&self, clip: Option<usize>, progress: &Progress) -> Result<Sweep> {
        if clip >= Some(self.outfit.body().clips().len()) {
            return Err(Error::input(format!("{} has no such clip", self.outfit.body().name())));
        }
        Ok(self.sweep_each(&[clip.into()], progress)?.remove(0))
    }

    /// Checks the rest pose and then every clip.
    pub fn sweep_all(&self, progress: &Progress) -> Result<Vec<Sweep>> {
        self.sweep_each(&Vec::from_iter(self.outfit.body().clip_ids()), progress)
    }

    /// Sweeps clips side by side, each in batches of [`LANES`] frames that are joined in order.
    fn sweep_each(&self, clips: &[ClipId], progress: &Progress) -> Result<Vec<Sweep>> {
        let frames_of = |clip: ClipId| self.outfit.body().frame_count(clip);
        progress.begin("Checking", clips.iter().map(|&clip| frames_of(clip)).sum());
        let sweep = |&clip: &ClipId| {
            let frames = frames_of(clip);
            let batch = |scratch: &mut Scratch, first: usize| {
                let frames = first..frames.min(first + LANES);
                progress.advance(frames.len()).map(|()| self.sweep_batch(clip, frames, scratch))
            };
            let join = |mut earlier: Sweep, later: Sweep| {
                earlier.frames.extend(later.frames);
                earlier.marks.join(&later.marks);
                Ok(earlier)
            };
            // A batch to a task, or one thread is left with a run of them at the end.
            let firsts = (0..frames).into_par_iter().step_by(LANES).with_max_len(1);
            firsts
                .map_init(Scratch::default, batch)
                .try_reduce(|| Sweep { clip: clip.index(), ..Sweep::default() }, join)
        };
        clips.par_iter().with_max_len(1).map(sweep).collect()
    }

    /// Checks a run of at most [`LANES`] frames.
    fn sweep_batch(&self, clip: ClipId, frames: Range<usize>, scratch: &mut Scratch) -> Sweep {
        let body = self.outfit.body();
        for (pose, frame) in scratch.poses.iter_mut().zip(frames.clone()) {
            body.write_pose_at(Moment { clip, frame }, pose);
        }
        self.examine(&scratch.poses.each_ref()[..frames.len()], &mut scratch.found);

        let mut sweep = Sweep { clip: clip.index(), ..Sweep::default() };
        let plays_once = self.plays_once(clip);
        for (found, frame) in scratch.found.iter().zip(frames) {
            let mut tallies = vec![Tally::default(); self.outfit.pieces().len()];
            for finding in found {
                tallies[finding.piece].count(finding, self.limit_mm(), plays_once);
            }
            sweep.marks.note(self, found, &tallies, Moment { clip, frame });
            sweep.frames.push(tallies);
        }
        sweep
    }
}

/// Memory that a thread reuses from batch to batch.
#[derive(Default)]
struct Scratch {
    poses: [Pose; LANES],
    found: [Vec<Finding>; LANES],
}
