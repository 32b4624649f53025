//! Rounding the figures that reports print.

/// A value to so many decimal places, so that JSON shows no noise from its last bits.
pub(crate) fn rounded(value: f32, decimals: i32) -> f32 {
    let steps = 10_f64.powi(decimals);
    // Adding zero turns a negative zero into a plain one.
    ((f64::from(value) * steps).round() / steps) as f32 + 0.0
}
