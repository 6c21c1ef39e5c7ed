//! What the user is told of lines that cannot be read, in any format.

use super::line;
use crate::listing::counted;
use motetrace_events::{Notice, Severity};

/// Further ones are only counted.
pub const SHOWN: u64 = 5;

/// An empty `line` is not repeated.
pub fn shown(file: &str, number: u64, line: &[u8], cause: &str) -> Notice {
    let line = if line.is_empty() { "".into() } else { format!("\n  {}", line::excerpt(line)) };
    Severity::Warning.notice(format!("{file}:{number}: cannot read this line, as {cause}{line}"))
}

pub fn total(file: &str, count: u64) -> Notice {
    let lines = counted(count, "line");
    Severity::Warning
        .notice(format!("{lines} of {file} could not be read; gaps stand in their place"))
}
