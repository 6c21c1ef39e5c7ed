//! The verifier's results, for people.

use crate::findings::style;
use crate::listing::{Listing, counted};
use crate::pen::{BOLD, DIM, PLAIN, Pen, RED, YELLOW};
use motetrace_events::{Executed, Mark, Objective, Scenario, Stroke, Verification};
use std::io::{self, Write};

/// Statements are padded to this, so that their effects stand in a column.
const STATEMENT_WIDTH: usize = 56;

impl Listing {
    /// Writes what is about to be verified.
    pub fn model(&mut self, output: &mut impl Write, it: &Verification) -> io::Result<()> {
        let lines = counted(it.lines as u64, "line");
        self.pen
            .styled(BOLD, |pen| pen.foreign(&it.application))
            .text(", ")
            .text(&lines)
            .end_line(output)?;
        it.bounds.iter().try_for_each(|bound| self.pen.text("  ").foreign(bound).end_line(output))
    }

    /// Writes the verdict on one objective.
    pub fn objective(&mut self, output: &mut impl Write, it: &Objective) -> io::Result<()> {
        let (pen, effort) = (&mut self.pen, it.effort);
        pen.end_line(output)?;
        pen.styled(BOLD, |pen| pen.foreign(&it.name));
        if it.name != it.formula {
            pen.text(": ").foreign(&it.formula);
        }
        if let Some((file, line)) = &it.location {
            pen.text("  ").styled(DIM, |pen| pen.foreign(file).text(":").number(*line));
        }
        pen.end_line(output)?;
        pen.text("  ").styled(style(it.verdict), |pen| pen.text(it.verdict.name()));
        pen.text(if it.reason.starts_with("by ") || it.reason.starts_with("in ") {
            " "
        } else {
            ": "
        })
        .foreign(&it.reason);
        if let Some(faults) = it.fewest_faults {
            pen.text("; it takes ").text(&counted(faults.into(), "fault")).text(if faults > 0 {
                ", and no fewer"
            } else {
                ""
            });
        }
        pen.end_line(output)?;
        let (states, seconds) = (counted(effort.states, "state"), effort.time.as_secs_f64());
        let figures = format!("  {states} of {} bytes, {seconds:.1} s", effort.vector_bytes);
        pen.styled(DIM, |pen| pen.text(&figures)).end_line(output)
    }

    /// Writes a run as a chart, and then as statements: `all` of them, or those that matter.
    pub fn scenario(
        &mut self,
        output: &mut impl Write,
        it: &Scenario,
        all: bool,
    ) -> io::Result<()> {
        let pen = &mut self.pen;
        pen.end_line(output)?;
        chart(pen, output, it)?;
        let shown = |statement: &&Executed| all || statement.matters;
        let places =
            it.moves.iter().flat_map(|it| &it.statements).filter(shown).map(|it| place(it).len());
        let Some(width) = places.max() else { return Ok(()) };
        pen.end_line(output)?;
        for step in it.moves.iter().filter(|it| it.statements.iter().any(|it| shown(&it))) {
            let title = format!("{:4}  {} {}", step.number, it.actors[step.actor], step.title);
            pen.styled(BOLD, |pen| pen.foreign(&title)).end_line(output)?;
            for statement in &if all { step.statements.clone() } else { folded(&step.statements) } {
                let text = format!("{}{}", "  > ".repeat(statement.depth), statement.text);
                pen.styled(DIM, |pen| pen.foreign(&format!("      {:width$}  ", place(statement))));
                pen.foreign(&format!("{text:STATEMENT_WIDTH$}  "));
                if !statement.effects.is_empty() {
                    pen.styled(YELLOW, |pen| pen.text("// ").foreign(&statement.summary()));
                }
                pen.trim().end_line(output)?;
            }
        }
        Ok(())
    }

    /// Writes the last line.
    pub fn verification(&mut self, output: &mut impl Write, it: &Verification) -> io::Result<()> {
        let (pen, verdict) = (&mut self.pen, it.verdict());
        pen.end_line(output)?;
        pen.styled(style(verdict), |pen| pen.foreign(&it.headline())).end_line(output)
    }
}

/// Those that matter, with the rounds of a loop as one.
fn folded(statements: &[Executed]) -> Vec<Executed> {
    let mut shown = Vec::<Executed>::new();
    for (index, statement) in statements.iter().enumerate().filter(|(_, it)| it.matters) {
        let mut run = shown.iter_mut().rev().take_while(|it| it.depth == statement.depth);
        match run.find(|it| it.location == statement.location && index + 1 < statements.len()) {
            Some(earlier) => earlier.effects.extend_from_slice(&statement.effects),
            None => shown.push(statement.clone()),
        }
    }
    shown
}

fn place(Executed { location: (file, line), .. }: &Executed) -> String {
    format!("{file}:{line}")
}

/// A column for each actor, and the labels beside them, so that many nodes fit.
fn chart(pen: &mut Pen, output: &mut impl Write, scenario: &Scenario) -> io::Result<()> {
    let least = if scenario.actors.len() > 5 { 4 } else { 8 };
    let widths =
        Vec::from_iter(scenario.actors.iter().map(|name| (name.chars().count() + 1).max(least)));
    let names = String::from_iter(
        scenario.actors.iter().zip(&widths).map(|(name, width)| format!("{name:width$}")),
    );
    pen.text("      ").styled(BOLD, |pen| pen.foreign(names.trim_end())).end_line(output)?;
    for step in &scenario.moves {
        if scenario.cycle == Some(step.number) {
            pen.styled(YELLOW, |pen| pen.text("      from here on, over and over:"))
                .end_line(output)?;
        }
        for (row, mark) in step.marks.iter().enumerate() {
            let number = if row == 0 { step.number.to_string() } else { String::new() };
            let style = match mark.stroke {
                Stroke::Plain => PLAIN,
                Stroke::Hostile | Stroke::Lost => RED,
                Stroke::Outcome => YELLOW,
            };
            pen.text(&format!("{number:>4}  {}  ", lifelines(&widths, mark)));
            pen.styled(style, |pen| pen.foreign(&mark.text)).end_line(output)?;
        }
    }
    Ok(())
}

fn lifelines(widths: &[usize], mark: &Mark) -> String {
    let column = |actor: usize| widths[..actor].iter().sum::<usize>();
    let mut cells = vec![' '; column(widths.len() - 1) + 1];
    (0..widths.len()).for_each(|actor| cells[column(actor)] = '|');
    let (from, to, is_lost) = (column(mark.from), column(mark.to), mark.stroke == Stroke::Lost);
    if from != to {
        cells[from.min(to) + 1..from.max(to)].fill('-');
        let (tip, head) = if from < to { (to - 1, '>') } else { (to + 1, '<') };
        cells[tip] = if is_lost { 'x' } else { head };
    }
    cells[from] = if mark.stroke == Stroke::Outcome { '!' } else { 'o' };
    String::from_iter(cells)
}
