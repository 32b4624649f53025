//! A smooth step between two values.

/// Returns 1 where `value` is at `full` or beyond, 0 where it is at `none` or beyond, and a
/// smoothstep between. Either end may be the larger.
pub(crate) fn smooth_ramp([full, none]: [f32; 2], value: f32) -> f32 {
    let along = ((value - none) / (full - none)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}
