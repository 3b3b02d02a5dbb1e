//! Where the parts of a type lie in a buffer. This is for the host: code addresses bytes.

use crate::{Scalar, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// Bytes from the start to the end. In a constant buffer there is no padding at the end.
    pub size: u32,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A scalar, or a vector of consecutive ones.
    Vector(Type),
    Matrix {
        scalar: Scalar,
        rows: u8,
        columns: u8,
        row_major: bool,
        /// Bytes from one stored row or column to the next.
        stride: u32,
    },
    Array {
        element: Box<Layout>,
        length: u32,
        stride: u32,
    },
    Struct {
        name: String,
        members: Vec<Member>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    /// Bytes from the start of the enclosing struct.
    pub offset: u32,
    pub layout: Layout,
}

impl Layout {
    /// Visits the offset and type of every scalar in the order of an HLSL initialiser, which takes
    /// a matrix row by row however it is stored.
    pub fn for_each_scalar(&self, base: u32, visit: &mut impl FnMut(u32, Scalar)) {
        match self.shape {
            Shape::Vector(Type { scalar, components }) => {
                (0..u32::from(components)).for_each(|i| visit(base + i * scalar.size(), scalar));
            }
            Shape::Matrix { scalar, rows, columns, row_major, stride } => {
                for row in 0..u32::from(rows) {
                    for column in 0..u32::from(columns) {
                        let (major, minor) = if row_major { (row, column) } else { (column, row) };
                        visit(base + major * stride + minor * scalar.size(), scalar);
                    }
                }
            }
            Shape::Array { ref element, length, stride } => {
                (0..length).for_each(|i| element.for_each_scalar(base + i * stride, visit));
            }
            Shape::Struct { ref members, .. } => {
                for member in members {
                    member.layout.for_each_scalar(base + member.offset, visit);
                }
            }
        }
    }
}
