//! The geometry of a cube map.

/// For +X, -X, +Y, -Y, +Z and -Z: the directions of the face's right, its down, and its centre.
const FACES: [[[f64; 3]; 3]; 6] = [
    [[0.0, 0.0, -1.0], [0.0, -1.0, 0.0], [1.0, 0.0, 0.0]],
    [[0.0, 0.0, 1.0], [0.0, -1.0, 0.0], [-1.0, 0.0, 0.0]],
    [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]],
    [[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, -1.0, 0.0]],
    [[1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 1.0]],
    [[-1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, -1.0]],
];

/// The face that a direction points at, and where on it, from 0 to 1. Ties go to Z, then Y.
pub fn project(direction: [f64; 3]) -> (u32, [f64; 2]) {
    let [x, y, z] = direction.map(f64::abs);
    let axis = if z >= x.max(y) { 2 } else { usize::from(y >= x) };
    let face = 2 * axis as u32 + u32::from(direction[axis] < 0.0);
    let [right, down, out] = along(face, direction);
    (face, [right, down].map(|across| 0.5 * across / out + 0.5))
}

/// How fast the place on a face moves as the direction changes by `change`.
pub fn project_change(direction: [f64; 3], change: [f64; 3]) -> [f64; 2] {
    let (face, _) = project(direction);
    let (at, by) = (along(face, direction), along(face, change));
    [0, 1].map(|axis| 0.5 * (by[axis] * at[2] - at[axis] * by[2]) / (at[2] * at[2]))
}

/// The face and texel that lie one step over an edge of `face`.
pub fn across_edge(face: u32, texel: [i64; 2], side: u32) -> (u32, [u32; 2]) {
    let side = f64::from(side);
    let centre = texel.map(|at| (2.0 * at as f64 + 1.0) / side - 1.0);
    // Fold the part that overhangs the edge down onto the next face.
    let overhang = centre[0].abs().max(centre[1].abs()) - 1.0;
    let [u, v] = centre.map(|at| at.clamp(-1.0, 1.0));
    let [right, down, out] = FACES[face as usize];
    let (face, place) =
        project([0, 1, 2].map(|i| u * right[i] + v * down[i] + (1.0 - overhang) * out[i]));
    (face, place.map(|at| (at * side) as u32))
}

fn along(face: u32, vector: [f64; 3]) -> [f64; 3] {
    FACES[face as usize].map(|axis| axis.iter().zip(vector).map(|(a, b)| a * b).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_meet_as_on_the_unfolded_cross() {
        assert_eq!(across_edge(4, [4, 1], 4), (0, [0, 1]));
        assert_eq!(across_edge(4, [1, -1], 4), (2, [1, 3]));
        assert_eq!(across_edge(0, [1, -1], 4), (2, [3, 2]));
        assert_eq!(across_edge(5, [0, 4], 4), (3, [3, 3]));
        assert_eq!(across_edge(1, [-1, 0], 1), (5, [0, 0]));
    }
}
