//! How high above the floor a performer is in each frame of a clip.

use crate::geometry::smooth_ramp;
use crate::rig::FRAMES_PER_SECOND;

/// No jump lasts longer than this many seconds, so a performer has touched the floor within it.
const MAX_FLIGHT: f32 = 1.0;

/// A performer is wholly in the air from the first of these heights, in leg lengths, and on the floor
/// under the second. Soles that are guessed from joints, and captured feet, are that far out.
const AIRBORNE: [f32; 2] = [0.1, 0.03];

/// The height above the floor in each frame, in leg lengths, given the height of the performer's
/// lowest point. `floor` is the floor's height, if the file tells it.
pub(super) fn lifts(lowest: &[f32], floor: Option<f32>) -> Vec<f32> {
    let floors = match floor {
        // A clip that never comes down to the floor is played on it.
        Some(floor) => {
            let least = lowest.iter().copied().fold(f32::INFINITY, f32::min);
            vec![floor.max(least); lowest.len()]
        }
        // A captured floor slopes and drifts. Taking the least of the heights near each frame, and
        // then the greatest of those, follows that and leaves out the jumps.
        None => over_a_flight(&over_a_flight(lowest, f32::min), f32::max),
    };
    let lift = |(lowest, floor): (&f32, f32)| {
        let height = lowest - floor;
        if height.is_finite() { height * airborne_share(height) } else { 0.0 }
    };
    lowest.iter().zip(floors).map(lift).collect()
}

/// How wholly in the air a performer is, from 0 to 1, at a height in leg lengths.
pub(super) fn airborne_share(height: f32) -> f32 {
    smooth_ramp(AIRBORNE, height)
}

/// For each frame, the value that `pick` prefers among the frames within half a flight of it.
fn over_a_flight(values: &[f32], pick: fn(f32, f32) -> f32) -> Vec<f32> {
    let reach = (MAX_FLIGHT * FRAMES_PER_SECOND / 2.0) as usize;
    let near =
        |frame: usize| &values[frame.saturating_sub(reach)..values.len().min(frame + reach + 1)];
    (0..values.len()).map(|frame| near(frame).iter().copied().fold(values[frame], pick)).collect()
}
