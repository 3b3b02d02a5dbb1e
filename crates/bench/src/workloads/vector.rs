//! The little vector algebra that references need.

use std::array::from_fn;
use std::iter::Sum;
use std::ops::{Add, Div, Index, Mul, Sub};

#[derive(Clone, Copy)]
pub struct Vector<const N: usize = 3>(pub [f64; N]);

impl Vector {
    pub fn of(floats: &[f32]) -> Self {
        Self([0, 1, 2].map(|axis| floats[axis].into()))
    }

    pub fn and(self, last: f64) -> [f64; 4] {
        let [x, y, z] = self.0;
        [x, y, z, last]
    }
}

impl<const N: usize> Vector<N> {
    pub fn map(self, each: impl FnMut(f64) -> f64) -> Self {
        Self(self.0.map(each))
    }

    /// The first `M` components, with zeros for any that are missing.
    pub fn first<const M: usize>(self) -> Vector<M> {
        Vector(from_fn(|axis| self.0.get(axis).copied().unwrap_or(0.0)))
    }

    pub fn dot(self, other: Self) -> f64 {
        (self * other).0.iter().sum()
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn normalized(self) -> Self {
        self * self.length().recip()
    }

    pub fn reflected(self, normal: Self) -> Self {
        self - normal * (2.0 * self.dot(normal))
    }

    pub fn towards(self, other: Self, amount: f64) -> Self {
        self + (other - self) * amount
    }
}

impl<const N: usize> Default for Vector<N> {
    fn default() -> Self {
        Self([0.0; N])
    }
}

impl<const N: usize> Sum for Vector<N> {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

impl<const N: usize> Index<usize> for Vector<N> {
    type Output = f64;

    fn index(&self, axis: usize) -> &f64 {
        &self.0[axis]
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident)*) => {$(
        impl<const N: usize> $operator for Vector<N> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(from_fn(|axis| self.0[axis].$method(other.0[axis])))
            }
        }

        impl<const N: usize> $operator<f64> for Vector<N> {
            type Output = Self;

            fn $method(self, other: f64) -> Self {
                self.$method(Self([other; N]))
            }
        }
    )*};
}

operators!(Add add Sub sub Mul mul Div div);
