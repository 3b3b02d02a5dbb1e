//! The JUnit XML report.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use groupshared_files::{self as files, Staging};
use groupshared_jobs::Sources;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::test::{Outcome, Row};
use crate::error::{Error, Result, fail};

/// `--junit` without a name takes the next argument for one, so what is there must be a report.
pub fn check_target(path: &Path, sources: &Sources) -> Result<()> {
    Staging::check(path)?;
    sources.check(path)?;
    if files::extension(path) == "xml" || files::is_stream(path) {
        return Ok(());
    }
    let mut start = [b'<'];
    if File::open(path).and_then(|mut file| file.read(&mut start)).is_ok() && start != *b"<" {
        fail!("cannot write {}: that would replace a file that is no XML report", path.display());
    }
    Ok(())
}

pub fn save(path: &Path, rows: &[Row]) -> Result<()> {
    Ok(files::write_file(path, &report(rows).map_err(Error::new)?)?)
}

fn report(rows: &[Row]) -> io::Result<Vec<u8>> {
    let (failed, skipped) = Row::count_failed_and_skipped(rows);
    let totals = [
        ("name", "groupshared".to_owned()),
        ("tests", rows.len().to_string()),
        ("failures", failed.to_string()),
        ("errors", "0".to_owned()),
        ("skipped", skipped.to_string()),
        ("time", format!("{:.3}", rows.iter().map(|row| row.time.as_secs_f64()).sum::<f64>())),
    ];
    let totals = || totals.iter().map(|(key, value)| (*key, value.as_str()));
    let mut writer = Writer::new_with_indent(Vec::new(), b' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writer.create_element("testsuites").with_attributes(totals()).write_inner_content(
        |writer| {
            let suite = writer.create_element("testsuite").with_attributes(totals());
            suite
                .write_inner_content(|writer| rows.iter().try_for_each(|row| case(writer, row)))?;
            Ok(())
        },
    )?;
    Ok([writer.into_inner(), b"\n".into()].concat())
}

fn case(writer: &mut Writer<Vec<u8>>, row: &Row) -> io::Result<()> {
    let case = writer.create_element("testcase").with_attributes([
        ("name", legal(&row.name).as_str()),
        ("classname", &legal(&row.device)),
        ("time", &format!("{:.3}", row.time.as_secs_f64())),
    ]);
    let remark = match &row.outcome {
        Outcome::Passed | Outcome::Blessed => None,
        Outcome::Skipped(why) => Some(("skipped", legal(why))),
        Outcome::Failed(why) => Some(("failure", legal(why))),
    };
    if remark.is_none() && row.warnings.is_empty() {
        return case.write_empty().map(drop);
    }
    case.write_inner_content(|writer| {
        if let Some((tag, why)) = &remark {
            let headline = why.lines().next().unwrap_or_default();
            let element = writer.create_element(*tag).with_attribute(("message", headline));
            element.write_text_content(BytesText::new(why))?;
        }
        if !row.warnings.is_empty() {
            let text = legal(&row.warnings.join("\n"));
            writer.create_element("system-err").write_text_content(BytesText::new(&text))?;
        }
        Ok(())
    })?;
    Ok(())
}

/// XML 1.0 has no way to write most control characters.
fn legal(text: &str) -> String {
    let is_illegal =
        |c: char| c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(is_illegal, "\u{fffd}")
}
