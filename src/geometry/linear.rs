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
    max_steps: usize,
) {
    let dot = |a: &[Vec3A], b: &[Vec3A]| {
        a.iter().zip(b).map(|(&a, &b)| a * b).sum::<Vec3A>().element_sum()
    };
    // The norm is the preconditioned one, in which the method's step lengths are stated.
    let squared_norm =
        |v: &[Vec3A]| v.iter().zip(diagonal).map(|(v, d)| v.length_squared() / d).sum::<f32>();
    let mut product = vec![Vec3A::ZERO; x.len()];
    multiply(x, &mut product);
    let mut residual: Vec<Vec3A> = rhs.iter().zip(&product).map(|(&b, &ax)| b - ax).collect();
    let mut direction = vec![Vec3A::ZERO; x.len()];
    let converged_norm = squared_norm(rhs) * TOLERANCE * TOLERANCE;
    // Starting at infinity makes the first direction the plain preconditioned residual.
    let mut previous_norm = f32::INFINITY;
    for _ in 0..max_steps {
        let norm = squared_norm(&residual);
        if norm <= converged_norm {
            return;
        }
        for ((direction, &residual), diagonal) in direction.iter_mut().zip(&residual).zip(diagonal)
        {
            *direction = residual / diagonal + *direction * (norm / previous_norm);
        }
        multiply(&direction, &mut product);
        let step = norm / dot(&direction, &product);

        // Rounding has used up the precision, and `x` is as good as it will get.
        if !step.is_finite() {
            return;
        }
        for index in 0..x.len() {
            x[index] += direction[index] * step;
            residual[index] -= product[index] * step;
        }
        previous_norm = norm;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Multiplies by the matrix with rows (4, 1) and (1, 3).
    fn multiply(x: &[Vec3A], out: &mut [Vec3A]) {
        out[0] = x[0] * 4.0 + x[1];
        out[1] = x[0] + x[1] * 3.0;
    }

    #[test]
    fn two_unknowns_are_solved_in_two_steps() {
        let mut x = [Vec3A::ZERO; 2];
        conjugate_gradients(multiply, &[4.0, 3.0], &[Vec3A::X, Vec3A::X * 2.0], &mut x, 2);
        assert!(x[0].abs_diff_eq(Vec3A::X / 11.0, 1e-6), "{x:?}");
        assert!(x[1].abs_diff_eq(Vec3A::X * 7.0 / 11.0, 1e-6), "{x:?}");
    }

    #[test]
    fn a_start_that_is_the_answer_is_left_alone() {
        let mut x = [Vec3A::Y; 2];
        conjugate_gradients(multiply, &[4.0, 3.0], &[Vec3A::Y * 5.0, Vec3A::Y * 4.0], &mut x, 9);
        assert_eq!(x, [Vec3A::Y; 2]);
    }
}
