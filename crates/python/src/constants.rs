//! Sets constants from Python's numbers, sequences, mappings and numpy's records.

use groupshared::{Number, Pass};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyMapping, PyTuple};
use smallvec::SmallVec;

use crate::arguments::{Object, entries, list, type_name};
use crate::array::Array;
use crate::error::{Result, refuse};

/// More than a constant buffer holds.
const MOST_PARTS: usize = 1 << 17;
/// A list may contain itself.
const MOST_DEPTH: usize = 64;

pub type Numbers = SmallVec<[Number; 4]>;

pub fn set(pass: &mut Pass<'_>, path: &str, value: &Object<'_>) -> Result<()> {
    set_nested(pass, path, value, 0).map_err(|error| error.during("set", path))
}

fn set_nested(pass: &mut Pass<'_>, path: &str, value: &Object<'_>, depth: usize) -> Result<()> {
    if let Some(number) = as_number(value)? {
        return Ok(pass.try_set(path, &[number][..])?);
    }
    if depth > MOST_DEPTH {
        refuse!("the value is nested too deeply");
    }
    if let Some(parts) = named_parts(value)? {
        let mut parts = parts.iter();
        return parts.try_for_each(|(step, part)| {
            set_nested(pass, &format!("{path}{step}"), part, depth + 1)
        });
    }
    // Only slices of one type may be shorter than an array.
    let numbers = numbers(value)?;
    let integer = |number: &Number| match *number {
        Number::Float(_) => None,
        _ => i64::try_from(number.to_integer()?).ok(),
    };
    let float = |number: &Number| match *number {
        Number::Integer(value) if value.unsigned_abs() > 1 << 53 => None,
        _ => Some(number.to_f64()),
    };
    if let Some(integers) = numbers.iter().map(integer).collect::<Option<SmallVec<[_; 16]>>>() {
        return Ok(pass.try_set(path, &integers[..])?);
    }
    match numbers.iter().map(float).collect::<Option<SmallVec<[_; 16]>>>() {
        Some(floats) => Ok(pass.try_set(path, &floats[..])?),
        None => Ok(pass.try_set(path, &numbers[..])?),
    }
}

/// The members of a mapping or a record, or the items of a sequence of those, each with the step
/// that leads to it.
fn named_parts<'py>(value: &Object<'py>) -> Result<Option<Vec<(String, Object<'py>)>>> {
    let members = |names: Vec<(String, _)>| {
        Ok(Some(names.into_iter().map(|(name, it)| (format!(".{name}"), it)).collect()))
    };
    if !is_list(value) && value.cast::<PyMapping>().is_ok() {
        return members(entries(value)?);
    }
    let has_named_items = match field_names(value)? {
        Some(names) if value.getattr("ndim")?.eq(0)? => {
            let fields = names.into_iter().map(|name| Ok((name.clone(), value.get_item(name)?)));
            return members(fields.collect::<PyResult<_>>()?);
        }
        Some(_) => true,
        None if is_list(value) && value.len()? > 0 => {
            let first = value.get_item(0)?;
            as_number(&first)?.is_none()
                && (first.cast::<PyMapping>().is_ok() || field_names(&first)?.is_some())
        }
        None => false,
    };
    if !has_named_items {
        return Ok(None);
    }
    let items = value.try_iter()?.take(MOST_PARTS).enumerate();
    Ok(Some(items.map(|(index, item)| Ok((format!("[{index}]"), item?))).collect::<PyResult<_>>()?))
}

/// The record in an array of one, such as `np.zeros(1, dtype)`, or else the value itself.
pub fn lone_record<'py>(value: &Object<'py>) -> PyResult<Object<'py>> {
    let is_lone = field_names(value)?.is_some() && value.getattr("shape")?.eq((1,))?;
    if is_lone { value.get_item(0) } else { Ok(value.clone()) }
}

fn field_names(value: &Object<'_>) -> PyResult<Option<Vec<String>>> {
    let py = value.py();
    let dtype = if is_list(value) { None } else { value.getattr_opt(intern!(py, "dtype"))? };
    let names = dtype.map(|dtype| dtype.getattr_opt(intern!(py, "names"))).transpose()?;
    names.flatten().filter(|names| !names.is_none()).map(|names| list(&names)).transpose()
}

fn is_list(value: &Object<'_>) -> bool {
    value.is_instance_of::<PyTuple>() || value.is_instance_of::<PyList>()
}

fn as_number(value: &Object<'_>) -> Result<Option<Number>> {
    Ok(Some(if let Ok(float) = value.cast::<PyFloat>() {
        Number::Float(float.value())
    } else if let Ok(flag) = value.cast::<PyBool>() {
        Number::Bool(flag.is_true())
    } else if value.is_instance_of::<PyInt>() {
        match value.extract::<i64>().map(i128::from).or_else(|_| value.extract()) {
            Ok(integer) => Number::Integer(integer),
            Err(_) => refuse!("the integer has more than 128 bits"),
        }
    } else {
        return Ok(None);
    }))
}

/// Every scalar of a value, in order.
pub fn numbers(value: &Object<'_>) -> Result<Numbers> {
    let mut flat = Flat { numbers: Numbers::new(), parts: 0 };
    flat.add(value, 0)?;
    Ok(flat.numbers)
}

struct Flat {
    numbers: Numbers,
    parts: usize,
}

impl Flat {
    fn add(&mut self, value: &Object<'_>, depth: usize) -> Result<()> {
        self.count(1, depth)?;
        if let Some(number) = as_number(value)? {
            self.numbers.push(number);
            return Ok(());
        }
        if is_list(value) {
            return value.try_iter()?.try_for_each(|item| self.add(&item?, depth + 1));
        }
        let mut array = Array::new(value)?;
        let item = array.item().ok().filter(|_| !array.is_raw);
        let Some(item) = item else { refuse!("it takes numbers, not a {}", type_name(value)) };
        let items = array.shape.iter().product::<u64>() as usize;
        self.count(items.saturating_mul(item.components.len()), depth)?;
        array.gather()?;
        for bytes in array.items().get().chunks_exact(item.size) {
            self.numbers.extend(item.components.iter().map(|component| component.read(bytes)));
        }
        Ok(())
    }

    fn count(&mut self, parts: usize, depth: usize) -> Result<()> {
        self.parts = self.parts.saturating_add(parts);
        if self.parts > MOST_PARTS || depth > MOST_DEPTH {
            refuse!("the value is too large, or nested too deeply");
        }
        Ok(())
    }
}
