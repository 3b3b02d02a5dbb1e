//! numpy's dtypes, to and from the elements of `groupshared_files`.

use groupshared_files::ArrayError;
use groupshared_files::data::{Component, Element, Kind, Structure};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyTuple};

use crate::arguments::Object;
use crate::error::{Result, refuse};

/// Far more than any struct or constant buffer has.
const MOST_PARTS: usize = 1 << 18;
const MOST_DEPTH: usize = 64;

/// `numpy.dtype(description)`, in the machine's byte order.
pub fn new<'py>(description: &Object<'py>) -> PyResult<Object<'py>> {
    class(description.py())?.call1((description,))?.call_method1("newbyteorder", ("=",))
}

fn class(py: Python<'_>) -> PyResult<&Object<'_>> {
    static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    CLASS.import(py, "numpy", "dtype")
}

/// What one item of a dtype holds. Anything but numbers and records of them is refused.
pub fn to_element(dtype: &Object<'_>) -> Result<Element> {
    let mut walk = Walk { components: Vec::new(), parts: 0 };
    let structure = walk.visit(dtype, 0, 0)?;
    let Some(first) = walk.components.first() else { return Err(ArrayError::EmptyField.into()) };
    // numpy's own text for a dtype takes many microseconds.
    let name = if structure == Structure::Scalar { first.kind.to_string() } else { "dtype".into() };
    Ok(Element {
        name,
        size: item_size(dtype)?,
        structure,
        components: walk.components,
        format: None,
    })
}

fn item_size(dtype: &Object<'_>) -> PyResult<usize> {
    dtype.getattr(intern!(dtype.py(), "itemsize"))?.extract()
}

struct Walk {
    components: Vec<Component>,
    parts: usize,
}

impl Walk {
    fn visit(&mut self, dtype: &Object<'_>, offset: usize, depth: usize) -> Result<Structure> {
        let py = dtype.py();
        self.parts += 1;
        if self.parts > MOST_PARTS || depth > MOST_DEPTH {
            refuse!("its dtype is too large, or nested too deeply");
        }
        let size = item_size(dtype)?;
        let kind = match (dtype.getattr(intern!(py, "kind"))?.extract()?, size) {
            ('b', 1) => Kind::Bool(1),
            ('i', 1 | 2 | 4 | 8) => Kind::Int(size as u8),
            ('u', 1 | 2 | 4 | 8) => Kind::Uint(size as u8),
            ('f', 2 | 4 | 8) => Kind::Float(size as u8),
            _ => return self.visit_compound(dtype, offset, depth + 1),
        };
        self.components.push(Component { offset, kind });
        Ok(Structure::Scalar)
    }

    fn visit_compound(
        &mut self,
        dtype: &Object<'_>,
        offset: usize,
        depth: usize,
    ) -> Result<Structure> {
        if let Some((item, shape)) =
            dtype.getattr("subdtype")?.extract::<Option<(Object, Vec<usize>)>>()?
        {
            let (size, mut last) = (item_size(&item)?, None);
            for index in 0..shape.iter().product() {
                last = Some(self.visit(&item, offset + index * size, depth)?);
            }
            let nest = |inner, &length| Structure::Array(length, Box::new(inner));
            return Ok(shape.iter().rev().fold(last.ok_or(ArrayError::EmptyField)?, nest));
        }
        let Some(names) = dtype.getattr("names")?.extract::<Option<Vec<String>>>()? else {
            return Err(ArrayError::NotNumeric { dtype: dtype.to_string() }.into());
        };
        let (fields, mut members) = (dtype.getattr("fields")?, Vec::new());
        for name in names {
            let field = fields.get_item(&name)?;
            let start: usize = field.get_item(1)?.extract()?;
            members.push((name, self.visit(&field.get_item(0)?, offset + start, depth)?));
        }
        Ok(Structure::Record(members))
    }
}

/// The dtype that holds an element's values, with matrices row by row and members aligned as in C.
pub fn of_element<'py>(py: Python<'py>, element: &Element) -> PyResult<Object<'py>> {
    let mut kinds = element.components.iter().map(|component| component.kind.in_array());
    of_structure(py, &element.structure, &mut kinds)
}

fn of_structure<'py>(
    py: Python<'py>,
    mut structure: &Structure,
    kinds: &mut dyn Iterator<Item = Kind>,
) -> PyResult<Object<'py>> {
    let (mut shape, scalars) = (Vec::new(), structure.scalar_count());
    while let Structure::Array(length, item) = structure {
        shape.push(*length);
        structure = item;
    }
    let mut own = kinds.take(scalars);
    let item = match structure {
        Structure::Record(members) => {
            let fields =
                members.iter().map(|(name, it)| Ok((name, of_structure(py, it, &mut own)?)));
            let fields = fields.collect::<PyResult<Vec<_>>>()?;
            class(py)?.call((fields,), Some(&[("align", true)].into_py_dict(py)?))?
        }
        _ => {
            shape.extend(Some(structure.scalar_count()).filter(|&count| count > 1));
            let kind = own.next().unwrap_or(Kind::UINT);
            let letter = match kind {
                Kind::Bool(_) => 'b',
                Kind::Int(_) => 'i',
                Kind::Float(_) => 'f',
                _ => 'u',
            };
            class(py)?.call1((format!("{letter}{}", kind.size()),))?
        }
    };
    // The other items of an array repeat the first.
    own.for_each(drop);
    if shape.is_empty() { Ok(item) } else { class(py)?.call1(((item, PyTuple::new(py, shape)?),)) }
}
