//! The numbers along a plot's axis.

/// Whole numbers from 0 up to `most`, a round step apart, and at most about `count` of them after 0. There are
/// always at least two, if `most` is 1 or more.
pub(crate) fn round_ticks(most: f64, count: f64) -> Vec<f64> {
    let least_step = (most / count.max(1.0)).max(1.0);
    let power = 10_f64.powf(least_step.log10().floor());
    let steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * power);
    let within = steps.into_iter().filter(|&step| step <= most);
    let step =
        within.clone().find(|&step| step >= least_step).or(within.reduce(f64::max)).unwrap_or(1.0);
    (0..=(most / step) as usize).map(|index| index as f64 * step).collect()
}

#[cfg(test)]
mod tests {
    use super::round_ticks;

    #[test]
    fn an_axis_has_round_numbers_however_little_room_there_is() {
        assert_eq!(round_ticks(37.0, 4.0), [0.0, 10.0, 20.0, 30.0]);
        assert_eq!(round_ticks(5.2, 30.0), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
        assert_eq!(round_ticks(740.0, 0.3), [0.0, 500.0]);
    }
}
