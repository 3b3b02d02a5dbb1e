//! Showing contents as text.

use std::fmt::Arguments;

use groupshared_files::data::Contents;

use crate::error::Result;

/// Writes a row for each element, under the names of its scalars.
pub fn print_table(name: &str, contents: Contents, line: &mut dyn FnMut(Arguments)) -> Result<()> {
    let (element, extent) = (contents.element.clone(), contents.extent);
    let bytes = contents.into_bytes()?;
    let mut heading = vec![String::new()];
    let labels = element.structure.labels("").into_iter();
    heading.extend(labels.map(|label| if label.is_empty() { "value".into() } else { label }));
    let rows = || {
        let body = bytes.chunks_exact(element.size).enumerate().map(|(index, bytes)| {
            let cells = element.components.iter().map(|component| component.display(bytes));
            std::iter::once(extent.locate(index)).chain(cells).collect::<Vec<_>>()
        });
        std::iter::once(heading.clone()).chain(body)
    };
    let mut widths = vec![0; heading.len()];
    for row in rows() {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.len().max(*width));
    }
    line(format_args!("{name}: {extent} of {}", element.name));
    for row in rows() {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:>width$}"));
        line(format_args!("{}", cells.collect::<String>()));
    }
    Ok(())
}
