//! Conjugate gradients (Hestenes and Stiefel, 1952) with a diagonal preconditioner.
//!
//! The fit's systems change their rows between solves and start close to their answers, so there
//! is no factorisation to reuse and nothing is assembled.

use glam::Vec3A;

/// The residual is cut to this share of the right-hand side: micrometres, on millimetres.
const TOLERANCE: f32 = 1e-4;

/// Improves `x` toward the solution of `A x = rhs`. `multiply(v, out)` overwrites `out` with `A v`;
/// `A` is symmetric and positive definite, with about this `diagonal`.
pub(crate) fn conjugate_gradients(
    multiply: impl Fn(&[Vec3A], &mut [Vec3A]),
    diagonal: &[f32],
    rhs: &[Vec3A],
    x: &mut [Vec3A],
    most_steps: usize,
) {
    let dot = |a: &[Vec3A], b: &[Vec3A]| {
        a.iter().zip(b).map(|(&a, &b)| a * b).sum::<Vec3A>().element_sum()
    };
    let size =
        |v: &[Vec3A]| v.iter().zip(diagonal).map(|(v, d)| v.length_squared() / d).sum::<f32>();
    let mut product = vec![Vec3A::ZERO; x.len()];
    multiply(x, &mut product);
    let mut residual: Vec<Vec3A> = rhs.iter().zip(&product).map(|(&b, &ax)| b - ax).collect();
    let mut direction = vec![Vec3A::ZERO; x.len()];
    let enough = size(rhs) * TOLERANCE * TOLERANCE;
    let mut before = f32::INFINITY;
    for _ in 0..most_steps {
        let now = size(&residual);
        if now <= enough {
            return;
        }
        for ((direction, &residual), diagonal) in direction.iter_mut().zip(&residual).zip(diagonal)
        {
            *direction = residual / diagonal + *direction * (now / before);
        }
        multiply(&direction, &mut product);
        let step = now / dot(&direction, &product);
        if !step.is_finite() {
            return;
        }
        for index in 0..x.len() {
            x[index] += direction[index] * step;
            residual[index] -= product[index] * step;
        }
        before = now;
    }
}
