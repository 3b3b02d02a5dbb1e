//! Comparison of outputs with references.

use std::fmt::Debug;

use anyhow::{Result, bail};

use crate::job::Output;

pub struct Verifier<'a> {
    pub outputs: &'a [Output],
    /// Roughly how many operations a reference may spend on one output. Where checking every
    /// element would take more, evenly spread ones are checked.
    pub budget: u64,
}

impl<'a> Verifier<'a> {
    /// The elements of `u<register>`, each of which takes the reference about `cost` operations.
    pub fn output(&self, register: usize, cost: u32) -> Elements<'a> {
        let words = &self.outputs[register].words;
        Elements { register, words, most: (self.budget / u64::from(cost)).max(16), outliers: 0.0 }
    }
}

pub struct Elements<'a> {
    register: usize,
    words: &'a [u32],
    most: u64,
    outliers: f64,
}

impl Elements<'_> {
    /// Lets a fraction of the elements be wrong, where rounding decides a branch.
    pub fn allowing(self, outliers: f64) -> Self {
        Self { outliers, ..self }
    }

    pub fn exactly<const N: usize>(self, reference: impl Fn(u32) -> [u32; N]) -> Result<()> {
        self.each(|index, got: [u32; N]| differ(got, reference(index), |_, a, b| a == b))
    }

    /// Each float may be off by its `tolerance`.
    pub fn floats<const N: usize>(
        self,
        tolerance: [f64; N],
        reference: impl Fn(u32) -> [f64; N],
    ) -> Result<()> {
        self.each(|index, words: [u32; N]| {
            let got = words.map(|word| f64::from(f32::from_bits(word)));
            differ(got, reference(index), |i, a, b| (a - b).abs() <= tolerance[i])
        })
    }

    /// Each channel may be `codes` away from the 8-bit code of the reference's.
    pub fn pixels(self, codes: u8, reference: impl Fn(u32) -> [f64; 4]) -> Result<()> {
        self.each(|index, [word]: [u32; 1]| {
            let expected = reference(index).map(|c| (c.clamp(0.0, 1.0) * 255.0).round() as u8);
            differ(word.to_le_bytes(), expected, |_, a, b| a.abs_diff(b) <= codes)
        })
    }

    /// `fault` describes what is wrong with an element of `N` words, if anything.
    pub fn each<const N: usize>(
        self,
        fault: impl Fn(u32, [u32; N]) -> Option<String>,
    ) -> Result<()> {
        let elements = self.words.as_chunks::<N>().0;
        // An odd step meets every lane and column.
        let step = (elements.len() as u64).div_ceil(self.most) as usize | 1;
        let checked = elements.iter().enumerate().step_by(step);
        let count = checked.len();
        let mut faults = checked.filter_map(|(i, &words)| Some((i, fault(i as u32, words)?)));
        let Some((first, fault)) = faults.next() else { return Ok(()) };
        let wrong = 1 + faults.count();
        if wrong as f64 > self.outliers * count as f64 {
            bail!("{wrong} of {count} checked are wrong; u{}[{first}] {fault}", self.register);
        }
        Ok(())
    }
}

fn differ<T: Copy + Debug, const N: usize>(
    got: [T; N],
    expected: [T; N],
    agree: impl Fn(usize, T, T) -> bool,
) -> Option<String> {
    let first = (0..N).find(|&i| !agree(i, got[i], expected[i]))?;
    Some(format!("has {:?} in component {first}, not {:?}", got[first], expected[first]))
}
