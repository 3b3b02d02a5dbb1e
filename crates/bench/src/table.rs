//! Times and their ratios, printed as Markdown.

use std::time::Duration;

pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub name: String,
    /// One for each column. `None` is a failure.
    pub times: Vec<Option<Duration>>,
}

/// The time in one column over that in another.
pub type Ratio = (usize, usize);

impl Row {
    pub fn ratio(&self, (over, under): Ratio) -> Option<f64> {
        Some(self.times[over]?.div_duration_f64(self.times[under]?))
    }
}

impl Table {
    pub fn is_complete(&self) -> bool {
        self.rows.iter().flat_map(|row| &row.times).all(Option::is_some)
    }

    /// `None` unless every row has the ratio.
    pub fn geometric_mean(&self, ratio: Ratio) -> Option<f64> {
        let logarithms = self.rows.iter().map(|row| row.ratio(ratio).map(f64::ln));
        Some((logarithms.sum::<Option<f64>>()? / self.rows.len() as f64).exp())
    }

    /// The first column over each of the others.
    pub fn speed_ups(&self) -> Vec<Ratio> {
        (1..self.columns.len()).map(|column| (0, column)).collect()
    }

    pub fn print(&self, ratios: &[Ratio]) {
        let name = |column: usize| &self.columns[column];
        let headings = (self.columns.iter().map(|column| format!("{column}, ms")))
            .chain(ratios.iter().map(|&(over, under)| format!("{} / {}", name(over), name(under))));
        let mut lines = vec![line("Kernel", headings)];
        for row in &self.rows {
            let times = row.times.iter().map(|time| time.map(|time| time.as_secs_f64() * 1e3));
            let figures = times.chain(ratios.iter().map(|&ratio| row.ratio(ratio)));
            lines.push(line(&row.name, figures.map(figure)));
        }
        if self.rows.len() > 1 && !ratios.is_empty() {
            let means = ratios.iter().map(|&ratio| figure(self.geometric_mean(ratio)));
            let blanks = self.columns.iter().map(|_| String::new());
            lines.push(line("Geometric mean", blanks.chain(means)));
        }
        print_markdown(&lines);
    }
}

pub fn line(first: &str, rest: impl IntoIterator<Item = String>) -> Vec<String> {
    std::iter::once(first.into()).chain(rest).collect()
}

/// Three significant digits, or more before the point.
pub fn figure(value: Option<f64>) -> String {
    value.map_or("failed".into(), |value| {
        let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 6.0) as usize;
        format!("{value:.decimals$}")
    })
}

/// The first line holds the headings.
pub fn print_markdown(lines: &[Vec<String>]) {
    let width = |column: usize| lines.iter().map(|line| line[column].len()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
    for (index, line) in lines.iter().enumerate() {
        print!("| {:1$} |", line[0], widths[0]);
        line.iter().zip(&widths).skip(1).for_each(|(cell, width)| print!(" {cell:>width$} |"));
        if index == 0 {
            print!("\n|-{}-|", "-".repeat(widths[0]));
            widths[1..].iter().for_each(|&width| print!("-{}:|", "-".repeat(width)));
        }
        println!();
    }
    println!();
}
