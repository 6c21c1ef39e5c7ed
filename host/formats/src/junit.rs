//! A check's report as JUnit XML: a test case for each alarm and property.

use crate::Printable;
use crate::findings::{describe_alarm, describe_check};
use motetrace_events::{Check, Verdict};
use std::io::{self, Write};

/// XML cannot hold most control characters at all.
fn escaped(text: &str) -> String {
    let lines = Vec::from_iter(text.lines().map(|line| Printable(line).to_string()));
    let signs = [
        ("&", "&amp;"),
        ("<", "&lt;"),
        (">", "&gt;"),
        ("\"", "&quot;"),
        ("\u{fffe}", "?"),
        ("\u{ffff}", "?"),
    ];
    signs.iter().fold(lines.join("\n"), |text, (sign, name)| text.replace(sign, name))
}

/// A violation is a failure, and a check that is inconclusive an error, since neither has passed.
/// So is any `trouble` with the run as a whole, in a test case of its own.
pub fn write(
    output: &mut impl Write,
    script: &str,
    checks: &[Check],
    trouble: Option<&str>,
) -> io::Result<()> {
    let count = |verdict| checks.iter().filter(|check| check.verdict() == verdict).count();
    let (script, troubles) = (escaped(script), usize::from(trouble.is_some()));
    let tests = checks.len() + troubles;
    let totals = format!(
        r#"tests="{tests}" failures="{}" errors="{}""#,
        count(Verdict::Violated),
        count(Verdict::Inconclusive) + troubles
    );
    writeln!(output, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(output, r#"<testsuites name="motetrace" {totals}>"#)?;
    writeln!(output, r#"  <testsuite name="{script}" {totals}>"#)?;
    checks.iter().try_for_each(|check| case(output, &script, check))?;
    if let Some(message) = trouble.map(escaped) {
        writeln!(output, r#"    <testcase name="motetrace" classname="{script}">"#)?;
        writeln!(output, "      <error type=\"failed\" message=\"{message}\"/>\n    </testcase>")?;
    }
    writeln!(output, "  </testsuite>\n</testsuites>")
}

fn case(output: &mut impl Write, script: &str, check: &Check) -> io::Result<()> {
    let (name, line) = (escaped(&check.name), check.line);
    write!(
        output,
        r#"    <testcase name="{name}" classname="{script}" file="{script}" line="{line}""#
    )?;
    let element = match check.verdict() {
        Verdict::Holds => return writeln!(output, "/>"),
        Verdict::Inconclusive => "error",
        Verdict::Violated => "failure",
    };
    let (message, kind) = (escaped(&describe_check(check)), check.verdict().name());
    let details = escaped(&String::from_iter(check.examples.iter().map(describe_alarm)));
    writeln!(
        output,
        ">\n      <{element} type=\"{kind}\" message=\"{message}\">{details}</{element}>\n    </testcase>"
    )
}
