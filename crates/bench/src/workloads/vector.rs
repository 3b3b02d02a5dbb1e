//! The little vector algebra that references need.

use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Default)]
pub struct Vector(pub [f64; 3]);

impl Vector {
    pub fn of(floats: &[f32]) -> Self {
        Self([0, 1, 2].map(|axis| floats[axis].into()))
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

    pub fn and(self, last: f64) -> [f64; 4] {
        let [x, y, z] = self.0;
        [x, y, z, last]
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident)*) => {$(
        impl $operator for Vector {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self([0, 1, 2].map(|axis| self.0[axis].$method(other.0[axis])))
            }
        }

        impl $operator<f64> for Vector {
            type Output = Self;

            fn $method(self, other: f64) -> Self {
                self.$method(Self([other; 3]))
            }
        }
    )*};
}

operators!(Add add Sub sub Mul mul);
