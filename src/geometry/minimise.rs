//! Going downhill on a function of many variables, by L-BFGS with a backtracking line search.

use lbfgs::Lbfgs;

/// How many past steps shape the next one. More cost time and gain little.
const REMEMBERED_STEPS: usize = 6;
/// A step is taken if it gains this share of what the slope promises (Armijo's condition).
const MIN_GAIN_SHARE: f64 = 1e-4;
/// A step that gains too little is cut to this share of its length, at most [`MAX_CUTS`] times.
const CUT_SHARE: f32 = 0.3;
const MAX_CUTS: usize = 8;
/// The search has settled when [`SETTLING_STEPS`] steps together make under this share of all the gain.
const SETTLED_SHARE: f64 = 0.01;
const SETTLING_STEPS: usize = 10;

/// Improves `x` toward a minimum. `evaluate(x, gradient)` overwrites the gradient and returns the
/// value, which is never negative. The variables should be scaled so that the curvature along each is
/// about 1.
pub(crate) fn minimise(
    x: &mut Vec<f32>,
    max_steps: usize,
    mut evaluate: impl FnMut(&[f32], &mut [f32]) -> f64,
) {
    let mut memory = Lbfgs::<f32>::new(x.len(), REMEMBERED_STEPS);
    let mut gradient = vec![0.0; x.len()];
    let mut values = vec![evaluate(x, &mut gradient)];
    let mut trial = x.clone();
    let mut trial_gradient = gradient.clone();
    let mut uphill = gradient.clone();
    let mut is_memory_empty = true;
    for _ in 0..max_steps {
        let value = values[values.len() - 1];
        let earlier = values.len().checked_sub(SETTLING_STEPS + 1).map(|step| values[step]);
        if earlier.is_some_and(|earlier| earlier - value < SETTLED_SHARE * (values[0] - value)) {
            return;
        }
        memory.update_hessian(&gradient, x);
        uphill.copy_from_slice(&gradient);
        memory.apply_hessian(&mut uphill);
        let slope: f64 = uphill.iter().zip(&gradient).map(|(a, b)| f64::from(a * b)).sum();

        let lengths = std::iter::successors(Some(1.0), |length| Some(length * CUT_SHARE));
        let lower = lengths.take(if slope > 0.0 { MAX_CUTS } else { 0 }).find_map(|length| {
            for ((trial, x), uphill) in trial.iter_mut().zip(&*x).zip(&uphill) {
                *trial = x - uphill * length;
            }
            let reached = evaluate(&trial, &mut trial_gradient);
            (value - reached > MIN_GAIN_SHARE * slope * f64::from(length)).then_some(reached)
        });
        match lower {
            Some(reached) => {
                values.push(reached);
                std::mem::swap(x, &mut trial);
                std::mem::swap(&mut gradient, &mut trial_gradient);
            }
            None if is_memory_empty => return,
            // Past a kink the remembered curvature misleads, and the plain slope may still gain.
            None => memory.reset(),
        }
        is_memory_empty = lower.is_none();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_floor_of_a_curved_valley_is_followed_to_its_end() {
        let mut x = vec![-1.0, 1.0];
        minimise(&mut x, 200, |x, gradient| {
            let wall = x[1] - x[0] * x[0];
            gradient[0] = -40.0 * wall * x[0] - 2.0 * (1.0 - x[0]);
            gradient[1] = 20.0 * wall;
            f64::from(10.0 * wall * wall + (1.0 - x[0]).powi(2))
        });
        assert!(x.iter().all(|value| (value - 1.0).abs() < 1e-3), "{x:?}");
    }
}
