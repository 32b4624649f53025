//! One value in eight poses at once, a pose to each lane of a vector register.
//!
//! Neighbouring frames ask nearly the same questions of nearly the same triangles, so working
//! across poses keeps every lane busy without gathering. Nothing here fuses a multiply with an
//! add, so every instruction set gives the same bits.

use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::{f32x8, mask32x8, prelude::*};
use glam::Vec3;

/// How many poses are worked on at once.
pub(crate) const LANES: usize = 8;

/// A number for each lane. `S` is the instruction set.
pub(crate) type Floats<S> = f32x8<S>;
/// A yes or no for each lane.
pub(crate) type Bools<S> = mask32x8<S>;

/// A vector for each lane, in memory.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct StoredVectors([[f32; LANES]; 3]);

impl StoredVectors {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: Vec3) {
        [self.0[0][lane], self.0[1][lane], self.0[2][lane]] = value.to_array();
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vectors<S> {
        let [x, y, z] = &self.0;
        Vectors {
            x: Floats::load_array_ref(simd, x),
            y: Floats::load_array_ref(simd, y),
            z: Floats::load_array_ref(simd, z),
        }
    }
}

/// A vector for each lane, in registers.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: Vec3) -> Self {
        Self {
            x: Floats::splat(simd, value.x),
            y: Floats::splat(simd, value.y),
            z: Floats::splat(simd, value.z),
        }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn store(self) -> StoredVectors {
        StoredVectors([self.x.to_array(), self.y.to_array(), self.z.to_array()])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self { x: self.x.min(other.x), y: self.y.min(other.y), z: self.z.min(other.z) }
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self { x: self.x.max(other.x), y: self.y.max(other.y), z: self.z.max(other.z) }
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    /// Each vector at unit length. A zero vector stays zero.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * self.dot(self).max(f32::MIN_POSITIVE).sqrt().recip()
    }

    /// The vector of `yes` in the lanes where `choice` is set, and that of `no` in the rest.
    #[inline(always)]
    pub fn select(choice: Bools<S>, yes: Self, no: Self) -> Self {
        Self {
            x: choice.select(yes.x, no.x),
            y: choice.select(yes.y, no.y),
            z: choice.select(yes.z, no.z),
        }
    }
}

/// Implements an operator for [`Vectors`], one axis at a time.
macro_rules! by_axis {
    ($trait:ident, $method:ident) => {
        impl<S: Simd> $trait for Vectors<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self {
                    x: self.x.$method(other.x),
                    y: self.y.$method(other.y),
                    z: self.z.$method(other.z),
                }
            }
        }
    };
}
by_axis!(Add, add);
by_axis!(Sub, sub);
by_axis!(Mul, mul);

impl<S: Simd> Mul<Floats<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: Floats<S>) -> Self {
        self * Self { x: by, y: by, z: by }
    }
}

impl<S: Simd> Mul<f32> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: f32) -> Self {
        self * Floats::splat(self.x.simd, by)
    }
}

impl<S: Simd> Neg for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

/// The positions of the bits that are set, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
