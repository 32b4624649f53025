//! Running the rule over the frames of clips.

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
    /// For each frame, a tally for each piece. A key between two frames counts toward the nearer, which
    /// has the worse of their figures.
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

    /// Sweeps clips side by side, each in batches of [`LANES`] poses that are joined in order.
    fn sweep_each(&self, clips: &[ClipId], progress: &Progress) -> Result<Vec<Sweep>> {
        let body = self.outfit.body();
        let moments: Vec<Vec<Moment>> = clips.iter().map(|&clip| body.moments(clip)).collect();
        progress.begin("Checking", moments.iter().map(Vec::len).sum());
        let sweep = |(clip, moments): (&ClipId, &Vec<Moment>)| {
            let batch = |scratch: &mut Scratch, moments: &[Moment]| {
                progress.advance(moments.len()).map(|()| self.sweep_batch(moments, scratch))
            };
            let join = |mut earlier: Sweep, later: Sweep| {
                earlier.frames.extend(later.frames);
                earlier.marks.join(&later.marks);
                Ok(earlier)
            };
            // A batch to a task, or one thread is left with a run of them at the end.
            let batches = moments.par_chunks(LANES).with_max_len(1);
            let Sweep { frames, marks, .. } =
                batches.map_init(Scratch::default, batch).try_reduce(Sweep::default, join)?;
            Ok(Sweep { clip: clip.index(), frames: by_frame(moments, frames), marks })
        };
        clips.par_iter().zip(&moments).with_max_len(1).map(sweep).collect()
    }

    /// Checks at most [`LANES`] moments of one clip. The sweep has tallies for each of them.
    fn sweep_batch(&self, moments: &[Moment], scratch: &mut Scratch) -> Sweep {
        for (pose, &moment) in scratch.poses.iter_mut().zip(moments) {
            self.outfit.body().write_pose_at(moment, pose);
        }
        self.examine(&scratch.poses.each_ref()[..moments.len()], &mut scratch.found);

        let mut sweep = Sweep::default();
        let plays_once = self.plays_once(moments[0].clip);
        for (found, &moment) in scratch.found.iter().zip(moments) {
            let mut tallies = vec![Tally::default(); self.outfit.pieces().len()];
            for finding in found {
                tallies[finding.piece].count(finding, self.limit_mm(), plays_once);
            }
            sweep.marks.note(self, found, &tallies, moment);
            sweep.frames.push(tallies);
        }
        sweep
    }
}

/// The tallies of each frame, given those of each of a clip's moments.
fn by_frame(moments: &[Moment], of_moments: Vec<Vec<Tally>>) -> Vec<Vec<Tally>> {
    let mut frames: Vec<Vec<Tally>> = Vec::new();
    for (moment, tallies) in moments.iter().zip(of_moments) {
        let Some(of_frame) = frames.get_mut(moment.frame) else {
            frames.push(tallies);
            continue;
        };
        for (known, tally) in of_frame.iter_mut().zip(tallies) {
            *known = known.worse(tally);
        }
    }
    frames
}

/// Memory that a thread reuses from batch to batch.
#[derive(Default)]
struct Scratch {
    poses: [Pose; LANES],
    found: [Vec<Finding>; LANES],
}
