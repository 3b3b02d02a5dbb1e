//! A bar chart of speed-ups, as SVG.

use std::fmt;

use crate::table::{Table, figure};

const WIDTH: f64 = 720.0;
const LEFT: f64 = 100.0;
const TOP: f64 = 64.0;
const PLOT: f64 = 560.0;
const BAR: f64 = 11.0;
const COLOURS: [&str; 3] = ["#1f5fa8", "#4aa3a2", "#d9a441"];

/// How many times faster than the first column each of the others is, on a logarithmic axis.
pub struct Chart<'t>(pub &'t Table);

impl fmt::Display for Chart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Table { columns, rows } = self.0;
        let ratios = self.0.speed_ups();
        let all = rows.iter().flat_map(|row| ratios.iter().filter_map(|&ratio| row.ratio(ratio)));
        let (least, most) = all.fold((1f64, 2f64), |(low, high), r| (low.min(r), high.max(r)));
        let (low, high) = (least.log2().floor(), most.log2().ceil());
        let x = |ratio: f64| (LEFT + PLOT * (ratio.log2() - low) / (high - low)).round();
        let pitch = BAR * (ratios.len() + 1) as f64;
        let bottom = TOP + pitch * rows.len() as f64;

        let height = bottom + 24.0;
        let style = r##"font-family="sans-serif" font-size="12" fill="#222""##;
        let size = format!(r#"width="{WIDTH}" height="{height}""#);
        writeln!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>"#)?;
        writeln!(f, r#"<rect {size} fill="white"/>"#)?;
        let title = format!("Times as fast as {}", columns[0]);
        text(f, [LEFT, 22.0], r#"font-size="15" font-weight="bold""#, &title)?;
        for (index, (name, colour)) in columns[1..].iter().zip(COLOURS).enumerate() {
            let left = LEFT + 100.0 * index as f64;
            bar(f, [left, left + BAR], 36.0, colour)?;
            text(f, [left + 16.0, 45.0], "", name)?;
        }
        for tick in (low as i32..=high as i32).map(|power| 2f64.powi(power)) {
            writeln!(f, r##"<path d="M{} {}V{bottom}" stroke="#ddd"/>"##, x(tick), TOP - 6.0)?;
            text(f, [x(tick), bottom + 14.0], r#"text-anchor="middle""#, &format!("{tick}×"))?;
        }
        for (index, row) in rows.iter().enumerate() {
            let top = TOP + pitch * index as f64;
            text(
                f,
                [LEFT - 8.0, top + (pitch - BAR) / 2.0 + 4.0],
                r#"text-anchor="end""#,
                &row.name,
            )?;
            for (place, (&ratio, colour)) in ratios.iter().zip(COLOURS).enumerate() {
                let (ratio, y) = (row.ratio(ratio), top + BAR * place as f64);
                let end = x(ratio.unwrap_or(1.0));
                bar(f, [end.min(x(1.0)), end.max(x(1.0))], y, colour)?;
                text(f, [end.max(x(1.0)) + 4.0, y + 9.0], r#"font-size="10""#, &figure(ratio))?;
            }
        }
        writeln!(f, "</svg>")
    }
}

fn text(f: &mut fmt::Formatter<'_>, [x, y]: [f64; 2], style: &str, text: &str) -> fmt::Result {
    writeln!(f, r#"<text x="{x}" y="{y}" {style}>{text}</text>"#)
}

fn bar(f: &mut fmt::Formatter<'_>, [left, right]: [f64; 2], y: f64, colour: &str) -> fmt::Result {
    let (width, height) = (right - left, BAR - 1.0);
    writeln!(f, r#"<rect x="{left}" y="{y}" width="{width}" height="{height}" fill="{colour}"/>"#)
}
