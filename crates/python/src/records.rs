//! Makes the plain records of `groupshared._records`, whose fields are given in order.

use groupshared as gs;
use groupshared::reflect::{self, Access, ResourceKind, Shape};
use groupshared_files::data::{Declared, Element, Target};
use groupshared_jobs::{self as jobs, Verdict};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyFrozenSet, PyTuple};

use crate::arguments::Object;
use crate::texture::dimension_name;
use crate::{dtype, from_package};

fn record<'py>(
    py: Python<'py>,
    class: &str,
    fields: impl PyCallArgs<'py>,
) -> PyResult<Object<'py>> {
    from_package(py, "_records", class)?.call1(fields)
}

fn tuple<'py, T: IntoPyObject<'py>>(
    py: Python<'py>,
    items: impl IntoIterator<Item = PyResult<T>>,
) -> PyResult<Bound<'py, PyTuple>> {
    PyTuple::new(py, items.into_iter().collect::<PyResult<Vec<_>>>()?)
}

fn triple([x, y, z]: [u32; 3]) -> (u32, u32, u32) {
    (x, y, z)
}

pub fn device_info<'py>(py: Python<'py>, info: &gs::DeviceInfo) -> PyResult<Object<'py>> {
    let features = gs::Feature::ALL.iter().filter(|&&it| info.supports(it)).map(|it| it.name());
    let limits = gs::Limit::ALL.iter().map(|&limit| (limit.name(), info.limit(limit)));
    let (features, limits) = (PyFrozenSet::new(py, features)?, limits.into_py_dict(py)?);
    let (kind, wave_sizes) = (info.kind().name(), info.wave_sizes().into_inner());
    let fields =
        (kind, info.name(), info.driver(), info.is_software(), features, limits, wave_sizes);
    record(py, "DeviceInfo", fields)
}

pub fn diagnostics<'py>(py: Python<'py>, list: &[gs::Diagnostic]) -> PyResult<Bound<'py, PyTuple>> {
    tuple(py, list.iter().map(|it| record(py, "Diagnostic", diagnostic_fields(py, it)?)))
}

fn diagnostic_fields<'py>(
    py: Python<'py>,
    diagnostic: &gs::Diagnostic,
) -> PyResult<Bound<'py, PyTuple>> {
    let severity = if diagnostic.severity() == gs::Severity::Error { "error" } else { "warning" };
    let labels = diagnostic
        .labels()
        .map(|it| record(py, "Label", (it.file, it.line, it.column, it.caption)));
    let (labels, notes) = (tuple(py, labels)?, PyTuple::new(py, diagnostic.notes())?);
    (severity, diagnostic.message(), labels, notes, diagnostic.to_string()).into_pyobject(py)
}

pub fn finding<'py>(py: Python<'py>, finding: &gs::Finding) -> PyResult<Object<'py>> {
    let gs::Finding { kind, diagnostic, kernel, element, hidden_by_lockstep, count, .. } = finding;
    let thread = |it: &gs::ThreadId| record(py, "ThreadId", (triple(it.group), triple(it.thread)));
    let call = |it: &gs::Call| record(py, "Call", (&it.function, &it.file, it.line, it.column));
    let threads = tuple(py, finding.threads.iter().map(thread))?;
    let calls = tuple(py, finding.calls.iter().map(|calls| tuple(py, calls.iter().map(call))))?;
    let own = (kind.name(), kernel, element, threads, calls, hidden_by_lockstep, count);
    record(py, "Finding", diagnostic_fields(py, diagnostic)?.add(own)?.cast_into::<PyTuple>()?)
}

pub fn output(py: Python<'_>, output: gs::Output) -> PyResult<Object<'_>> {
    let lines =
        output.lines.iter().map(|it| record(py, "OutputLine", (triple(it.thread), &it.text)));
    record(py, "Output", (tuple(py, lines)?, output.dropped))
}

pub fn variant<'py>(
    py: Python<'py>,
    variant: &gs::Variant,
    coverage: &str,
) -> PyResult<Object<'py>> {
    record(py, "Variant", (variant.entry_point(), PyTuple::new(py, variant.defines())?, coverage))
}

pub fn cpu_code(py: Python<'_>, code: gs::CpuCode) -> PyResult<Object<'_>> {
    let statistics = code.statistics.into_py_dict(py)?;
    record(py, "CpuCode", (code.lane_ir, code.vector_ir, code.machine_code, statistics))
}

pub fn trace<'py>(py: Python<'py>, trace: &gs::debug::Trace) -> PyResult<Object<'py>> {
    let lines = trace.lines.iter().map(|it| {
        let assignments = it
            .assignments
            .iter()
            .map(|it| record(py, "Assignment", (&it.name, &it.value, it.is_dropped)));
        record(
            py,
            "TraceLine",
            (&it.file, it.line, &it.text, &it.function, it.depth, tuple(py, assignments)?),
        )
    });
    record(py, "Trace", (triple(trace.thread), tuple(py, lines)?, trace.is_cut, trace.to_string()))
}

pub fn line_cost(py: Python<'_>, it: gs::debug::LineCost) -> PyResult<Object<'_>> {
    let gs::debug::LineCost {
        cost,
        operations,
        idle_lanes,
        bytes,
        bank_conflicts,
        uncoalesced,
        ..
    } = it;
    record(
        py,
        "LineCost",
        (
            it.file,
            it.line,
            it.text,
            cost,
            operations,
            idle_lanes,
            bytes,
            bank_conflicts,
            uncoalesced,
        ),
    )
}

pub fn resource<'py>(py: Python<'py>, resource: &reflect::Resource) -> PyResult<Object<'py>> {
    let (kind, contents) = match &resource.kind {
        ResourceKind::Constants { layout, .. } => ("constants", Some(layout)),
        ResourceKind::Structured { element, .. } => ("structured", Some(element)),
        ResourceKind::ByteAddress => ("byte_address", None),
        ResourceKind::Typed { .. } => ("typed", None),
        ResourceKind::Sampler { .. } => ("sampler", None),
        _ => ("texture", None),
    };
    let target = Declared::of(resource).ok().map(Target::new);
    let element = target.as_ref().map(Target::element);
    let defaults = match &resource.kind {
        ResourceKind::Constants { defaults, .. } => Some(&defaults[..]),
        _ => None,
    };
    let fields = (
        &resource.name,
        resource.type_name(),
        kind,
        resource.register.to_string(),
        resource.used,
        resource.is_writable(),
        matches!(resource.kind, ResourceKind::Structured { access, .. } if access != Access::Indexed),
        element.as_ref().map(|element| dtype::of_element(py, element)).transpose()?,
        target.and_then(|target| dimension_name(target.dimension())),
        element.and_then(|element| element.format).map(gs::Format::name),
        contents.map(|contents| layout(py, contents)).transpose()?,
        defaults,
    );
    // A tuple of more fields does not convert.
    let table = (resource.table.as_ref().map(reflect::Table::to_string),);
    let fields = fields.into_pyobject(py)?.add(table)?.cast_into::<PyTuple>()?;
    record(py, "Resource", fields)
}

pub fn member<'py>(py: Python<'py>, member: &reflect::Member) -> PyResult<Object<'py>> {
    record(py, "Member", (&member.name, member.offset, layout(py, &member.layout)?))
}

fn layout<'py>(py: Python<'py>, whole: &reflect::Layout) -> PyResult<Object<'py>> {
    let (members, element, stride) = match &whole.shape {
        Shape::Struct { members, .. } => (&members[..], None, None),
        Shape::Array { element, stride, .. } => {
            (&[][..], Some(layout(py, element)?), Some(*stride))
        }
        Shape::Matrix { stride, .. } => (&[][..], None, Some(*stride)),
        _ => (&[][..], None, None),
    };
    let is_row_major = matches!(whole.shape, Shape::Matrix { row_major: true, .. });
    let members = tuple(py, members.iter().map(|it| member(py, it)))?;
    let dtype = dtype::of_element(py, &Element::of(whole))?;
    record(
        py,
        "Layout",
        (whole.to_string(), whole.size, dtype, members, element, stride, is_row_major),
    )
}

pub fn verdict<'py>(py: Python<'py>, it: &jobs::Record) -> PyResult<Object<'py>> {
    let (outcome, reasons) = match &it.verdict {
        Verdict::Passed => ("passed", Vec::new()),
        Verdict::Blessed => ("blessed", Vec::new()),
        Verdict::Skipped(why) => ("skipped", vec![why.to_string()]),
        Verdict::Failed(failures) => ("failed", failures.iter().map(ToString::to_string).collect()),
    };
    let reasons = PyTuple::new(py, reasons)?;
    let warnings = tuple(py, it.warnings.iter().map(|warning| finding(py, warning)))?;
    record(py, "Verdict", (&it.name, &it.device, it.time.as_secs_f64(), outcome, reasons, warnings))
}
