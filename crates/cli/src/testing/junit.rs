//! The JUnit XML report.

use std::fmt::Write;

use super::{Record, Verdict};

pub fn report(records: &[Record]) -> String {
    let count =
        |is: fn(&Verdict) -> bool| records.iter().filter(|record| is(&record.verdict)).count();
    let totals = format!(
        r#"name="groupshared" tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3}""#,
        records.len(),
        count(|verdict| matches!(verdict, Verdict::Failed(_))),
        count(|verdict| matches!(verdict, Verdict::Skipped(_))),
        records.iter().map(|record| record.time.as_secs_f64()).sum::<f64>(),
    );
    let mut cases = String::new();
    for Record { name, device, time, verdict } in records {
        let (name, device, time) = (escape(name), escape(device), time.as_secs_f64());
        let inner = match verdict {
            Verdict::Failed(why) => {
                let headline = escape(why.lines().next().unwrap_or_default());
                format!(r#"<failure message="{headline}">{}</failure>"#, escape(why))
            }
            Verdict::Skipped(why) => format!(r#"<skipped message="{}"/>"#, escape(why)),
            Verdict::Passed | Verdict::Blessed => String::new(),
        };
        let _ = writeln!(
            cases,
            r#"    <testcase name="{name}" classname="{device}" time="{time:.3}">{inner}</testcase>"#
        );
    }
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n\
         {cases}  </testsuite>\n</testsuites>\n"
    )
}

/// XML 1.0 has no way to write most control characters.
fn escape(text: &str) -> String {
    let is_illegal =
        |c: char| c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_illegal, "\u{fffd}")).into_owned()
}
