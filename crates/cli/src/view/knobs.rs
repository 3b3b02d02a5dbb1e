//! The constants that sliders change, and their values as text to paste.

use std::ops::RangeInclusive;

use groupshared::Number;
use groupshared::reflect::Scalar;
use groupshared_jobs::Tunable;

pub struct Knob {
    pub name: String,
    pub kind: Kind,
    pub values: Vec<f64>,
    /// What the job or the shader says.
    pub original: Vec<f64>,
    /// That of its sliders. A value may be typed that lies outside.
    pub range: RangeInclusive<f64>,
    pub needs_restart: bool,
    pub reaches_setup: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Bool,
    Integer { least: f64, greatest: f64 },
    Float { greatest: f64 },
}

impl Knob {
    /// `earlier` are the knobs from before a reload. One stays as it was turned unless the files
    /// have changed its value, as by a paste.
    pub fn all(tunables: Vec<Tunable>, earlier: &[Self]) -> Vec<Self> {
        let knob = |tunable: Tunable| {
            let new = Self::new(tunable)?;
            let is_same = |old: &&Self| {
                (&old.name, old.kind, &old.original) == (&new.name, new.kind, &new.original)
            };
            Some(match earlier.iter().find(is_same) {
                Some(old) => Self { values: old.values.clone(), range: old.range.clone(), ..new },
                None => new,
            })
        };
        tunables.into_iter().filter_map(knob).collect()
    }

    /// `None` for a value that a slider cannot hold.
    fn new(
        Tunable { name, scalar, values, needs_restart, reaches_setup, .. }: Tunable,
    ) -> Option<Self> {
        let integer = |least: f64, greatest: f64| Kind::Integer { least, greatest };
        let kind = match scalar {
            Some(Scalar::Bool) => Kind::Bool,
            Some(Scalar::U16) => integer(0.0, u16::MAX.into()),
            Some(Scalar::I16) => integer(i16::MIN.into(), i16::MAX.into()),
            Some(Scalar::U32) => integer(0.0, u32::MAX.into()),
            Some(Scalar::I32) => integer(i32::MIN.into(), i32::MAX.into()),
            Some(Scalar::U64) => integer(0.0, 9e15),
            Some(Scalar::I64) => integer(-9e15, 9e15),
            Some(Scalar::F16) => Kind::Float { greatest: 65504.0 },
            Some(Scalar::F32) => Kind::Float { greatest: f32::MAX.into() },
            None if values.iter().all(|it| matches!(it, Number::Integer(_))) => {
                integer(-9e15, 9e15)
            }
            _ => Kind::Float { greatest: f64::MAX },
        };
        let value = |number: &Number| match (number, scalar) {
            (Number::Bits(_), _) => None,
            // The shortest decimal that is the same float.
            (_, Some(Scalar::F32)) => (number.to_f64() as f32).to_string().parse().ok(),
            _ => Some(number.to_f64()),
        };
        let original: Vec<f64> = values.iter().map(value).collect::<Option<_>>()?;
        if !original.iter().all(|value| kind.limits().contains(value)) {
            return None;
        }
        let range = kind.range_around(&original);
        Some(Self {
            name,
            kind,
            values: original.clone(),
            original,
            range,
            needs_restart,
            reaches_setup,
        })
    }

    pub fn is_turned(&self) -> bool {
        self.values != self.original
    }

    pub fn reset(&mut self) {
        self.values.clone_from(&self.original);
    }

    /// Makes the values ones that the constant can take, and the sliders long enough for them.
    pub fn settle(&mut self) {
        let limits = self.kind.limits();
        for (value, original) in self.values.iter_mut().zip(&self.original) {
            *value = if value.is_nan() {
                *original
            } else {
                value.clamp(*limits.start(), *limits.end())
            };
        }
        if !self.values.iter().all(|value| self.range.contains(value)) {
            self.range = self.kind.range_around(&self.values);
        }
    }

    pub fn numbers(&self) -> Vec<Number> {
        let number = |&value: &f64| match self.kind {
            Kind::Bool => Number::Bool(value != 0.0),
            Kind::Integer { .. } => Number::Integer(value.round() as i128),
            Kind::Float { .. } => Number::Float(value),
        };
        self.values.iter().map(number).collect()
    }

    fn words(&self) -> Vec<String> {
        let word = |number: Number| match number {
            // Never without a point or an exponent, so TOML reads a float too.
            Number::Float(value) => format!("{value:?}"),
            Number::Bool(value) => value.to_string(),
            other => other.to_string(),
        };
        self.numbers().into_iter().map(word).collect()
    }
}

impl Kind {
    fn limits(self) -> RangeInclusive<f64> {
        match self {
            Self::Bool => 0.0..=1.0,
            Self::Integer { least, greatest } => least..=greatest,
            Self::Float { greatest } => -greatest..=greatest,
        }
    }

    /// A guess at what is worth trying: a round number a few times as large, and its negative if
    /// some value is negative. Fractions are taken for a part of 1.
    fn range_around(self, values: &[f64]) -> RangeInclusive<f64> {
        let largest = values.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
        let end = match self {
            Self::Integer { .. } => (2.0 * largest).max(16.0).log2().ceil().exp2(),
            _ if largest == 0.0 || (0.1..1.0).contains(&largest) => 1.0,
            _ if largest == 1.0 && values.len() > 1 => 1.0,
            _ => {
                let decade = 10f64.powf((2.0 * largest).log10().floor());
                let mut ends = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * decade);
                ends.find(|&end| end >= 2.0 * largest).unwrap_or(10.0 * decade)
            }
        };
        let (start, limits) =
            (if values.iter().any(|&it| it < 0.0) { -end } else { 0.0 }, self.limits());
        start.max(*limits.start())..=end.min(*limits.end())
    }
}

/// The `[constants]` of a job.
pub fn as_toml<'a>(knobs: impl Iterator<Item = &'a Knob>) -> String {
    let line = |knob: &Knob| {
        let is_bare = knob.name.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c));
        // JSON's strings are TOML's too.
        let key =
            if is_bare { knob.name.clone() } else { serde_json::json!(knob.name).to_string() };
        match &knob.words()[..] {
            [only] => format!("\n{key} = {only}"),
            several => format!("\n{key} = [{}]", several.join(", ")),
        }
    };
    format!("[constants]{}", knobs.map(line).collect::<String>())
}

/// The same for a shader that has no job.
pub fn as_flags<'a>(knobs: impl Iterator<Item = &'a Knob>) -> String {
    let flag = |knob: &Knob| {
        let quote = if knob.name.contains('[') { "\"" } else { "" };
        format!("--set {quote}{}={}{quote}", knob.name, knob.words().join(","))
    };
    knobs.map(flag).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use groupshared::{Device, DeviceKind};
    use groupshared_jobs::Job;

    use super::*;

    fn knobs(constants: &str, earlier: &[Knob]) -> Vec<Knob> {
        let text = format!(
            "version = 1\ndispatch = 1\nresources.Out = 1\nsource = '''RWBuffer<float> Out;
            struct S {{ float3 tint; bool on; }}; S light; uint taps[2]; float gain = 0.1;
            [numthreads(1, 1, 1)] void main() {{ Out[0] = gain; }}'''\n{constants}"
        );
        let job = Job::from_text("a.toml", &text).unwrap();
        Knob::all(job.run(&Device::new(DeviceKind::Check).unwrap()).unwrap().tunables(), earlier)
    }

    #[test]
    fn printed_values_can_be_pasted() {
        let mut turned = knobs("", &[]);
        let values: [&[f64]; 5] = [&[1.0, -0.5, 1e-7], &[1.0], &[-3.0], &[1e12], &[0.1]];
        for (knob, values) in turned.iter_mut().zip(values) {
            knob.values = values.into();
            knob.settle();
        }
        let flags =
            "--set light.tint=1.0,-0.5,1e-7 --set light.on=true --set \"taps[1]=4294967295\"";
        assert_eq!(as_flags(turned.iter().filter(|knob| knob.is_turned())), flags);
        let values = |knobs: &[Knob]| knobs.iter().map(|it| it.values.clone()).collect::<Vec<_>>();
        assert_eq!(values(&knobs(&as_toml(turned.iter()), &[])), values(&turned));
        assert_eq!(values(&knobs("", &turned)), values(&turned), "a reload keeps them");
        let edited = knobs("constants.light.tint = [2, 3, 40]", &turned);
        assert_eq!(
            (&edited[0].values[..], &edited[0].range),
            (&[2.0, 3.0, 40.0][..], &(0.0..=100.0))
        );
    }
}
