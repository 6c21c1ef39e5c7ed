//! Adds cells to the graph, and connects them.

use super::Compiler;
use super::values::limited;
use crate::expr::Expr;
use crate::graph::{
    Arming, Cell, Edge, GLOBAL, Has, Id, Op, Primitive, Role, Route, Scope, ScopeId, Timer, Wants,
};
use crate::scale::Ticks;
use crate::source::{Result, Span};

const MAX_CELLS: usize = 4096;

/// A cell that a condition reads, in the instances that the tests pick.
struct Watched {
    cell: Id,
    tests: Vec<(Has, Wants)>,
    way: Option<bool>,
}

impl Compiler<'_> {
    pub fn scope(&mut self, mut indices: Vec<String>) -> ScopeId {
        indices.sort();
        let scopes = &mut self.graph.scopes;
        scopes.iter().position(|scope| scope.indices == indices).unwrap_or_else(|| {
            let node = indices.iter().position(|index| index == "i");
            scopes.push(Scope { indices, node, ..Scope::default() });
            scopes.len() - 1
        })
    }

    pub fn add(&mut self, op: Op, scope: ScopeId, span: Span) -> Result<Id> {
        let id = self.graph.cells.len();
        if id >= MAX_CELLS {
            let message = format!("the script has more than {MAX_CELLS} parts");
            return Err(span.mistake(message, "split it into several scripts"));
        }
        let (label, owner) = (self.text(span), self.owner.clone());
        self.graph.cells.push(Cell { op, scope, edges: Vec::new(), label, owner });
        self.graph.scopes[scope].cells.push(id);
        Ok(id)
    }

    pub fn connect(&mut self, from: Id, to: Id, role: Role) {
        let (edges, edge) = (&mut self.graph.cells[from].edges, Edge { to, role });
        if !edges.contains(&edge) {
            edges.push(edge);
        }
    }

    pub fn operands(&mut self, to: Id, operands: &[Id]) {
        operands.iter().for_each(|from| self.connect(*from, to, Role::Operand));
    }

    /// A cell in the scope of its first operand.
    pub fn derived(&mut self, op: Op, operands: &[Id], span: Span) -> Result<Id> {
        let id = self.add(op, self.graph.cells[operands[0]].scope, span)?;
        self.operands(id, operands);
        Ok(id)
    }

    /// A follower of `source` that is like this already.
    fn shared(&self, source: Id, is_like: impl Fn(&Cell) -> bool) -> Option<Id> {
        let cells = &self.graph.cells;
        cells[source].edges.iter().map(|edge| edge.to).find(|id| is_like(&cells[*id]))
    }

    pub fn input(&mut self, primitive: Primitive, span: Span) -> Result<Id> {
        if let Some((_, id)) = self.graph.inputs.iter().find(|(other, _)| *other == primitive) {
            return Ok(*id);
        }
        let id = self.add(Op::Input, GLOBAL, span)?;
        self.graph.inputs.push((primitive, id));
        Ok(id)
    }

    pub fn route(&mut self, route: Route, scope: ScopeId, span: Span) -> Result<Id> {
        let (source, count) = (route.source, self.graph.scopes[scope].indices.len());
        let is_kept = |index| route.tests.contains(&(Has::Index(index), Wants::Index(index)));
        if self.graph.cells[source].scope == scope
            && route.tests.len() == count
            && (0..count).all(is_kept)
        {
            return Ok(source);
        }
        let is_like = |cell: &Cell| {
            cell.scope == scope && matches!(&cell.op, Op::Route(other) if *other == route)
        };
        self.shared(source, is_like).map(Ok).unwrap_or_else(|| {
            let id = self.add(Op::Route(route), scope, span)?;
            self.connect(source, id, Role::Route);
            Ok(id)
        })
    }

    pub fn latest(&mut self, event: Id, span: Span) -> Result<Id> {
        let known = self.shared(event, |cell| matches!(cell.op, Op::Latest(_)));
        known.map_or_else(|| self.derived(Op::Latest(event), &[event], span), Ok)
    }

    pub fn interval(&mut self, open: Id, close: Id, span: Span) -> Result<Id> {
        let id = self.add(Op::Interval { open, close }, self.graph.cells[open].scope, span)?;
        self.connect(open, id, Role::Opens);
        self.connect(close, id, Role::Closes);
        Ok(id)
    }

    /// `[E1, E2 || E1 + d)`. If only records open it, it is simply whether a timer runs, and a doubt
    /// about that ends by itself.
    pub fn bounded_interval(
        &mut self,
        open: Id,
        close: Id,
        delay: Ticks,
        span: Span,
    ) -> Result<Id> {
        let is_timed = !self.graph.comes_of_records(open);
        let timer = self.timer(delay, Arming::Latest, self.graph.cells[open].scope, span)?;
        let running = self.arm(timer, open, (!is_timed).then_some(close), span)?;
        if !is_timed {
            return Ok(running);
        }
        let fire = self.graph.timers[timer].fire;
        let end = self.derived(Op::Or(close, fire), &[close, fire], span)?;
        self.interval(open, end, span)
    }

    /// Gives the timer's number. It must be armed later.
    pub fn timer(
        &mut self,
        delay: Ticks,
        arming: Arming,
        scope: ScopeId,
        span: Span,
    ) -> Result<usize> {
        let number = self.graph.timers.len();
        let fire = self.add(Op::Fire(number), scope, span)?;
        self.graph.timers.push(Timer {
            fire,
            running: fire,
            arm: fire,
            cancel: None,
            delay,
            arming,
        });
        self.timer_spans.push(span);
        self.graph.needs.timer.get_or_insert(span);
        Ok(number)
    }

    /// Gives the cell that says whether it runs.
    pub fn arm(&mut self, number: usize, arm: Id, cancel: Option<Id>, span: Span) -> Result<Id> {
        let fire = self.graph.timers[number].fire;
        let running = self.derived(Op::Running(number), &[fire], span)?;
        self.connect(arm, running, Role::Opens);
        cancel.into_iter().for_each(|cancel| self.connect(cancel, running, Role::Closes));
        let timer = &mut self.graph.timers[number];
        (timer.running, timer.arm, timer.cancel) = (running, arm, cancel);
        Ok(running)
    }

    /// `start` or `end`.
    pub fn turn(&mut self, condition: Expr, to: bool, scope: ScopeId, span: Span) -> Result<Id> {
        self.watcher(condition, scope, span, |condition| Op::Turn { condition, to })
    }

    /// A cell that is woken whenever its condition may have changed.
    pub fn watcher(
        &mut self,
        condition: Expr,
        scope: ScopeId,
        span: Span,
        op: impl FnOnce(Expr) -> Op,
    ) -> Result<Id> {
        let mut condition = limited(condition, span)?;
        if let Some(exists) = self.graph.scopes[scope].exists {
            condition = Expr::And([condition, Expr::Stored(exists)].into());
        }
        let own =
            (0..self.graph.scopes[scope].indices.len()).map(|index| Some(Wants::Index(index)));
        let (mut watched, mut sources) = (Vec::new(), Vec::new());
        self.find_watched(&condition, &Vec::from_iter(own), Some(true), &mut watched);
        for Watched { cell: source, tests, way } in watched {
            sources.push((self.route(Route { source, tests, is_change: true }, scope, span)?, way));
        }
        let id = self.add(op(condition), scope, span)?;
        sources.into_iter().for_each(|(source, way)| self.connect(source, id, Role::Watched(way)));
        Ok(id)
    }

    /// `place` says, as far as it is fixed, in which instance `expr` is evaluated.
    fn find_watched(
        &self,
        expr: &Expr,
        place: &[Option<Wants>],
        way: Option<bool>,
        found: &mut Vec<Watched>,
    ) {
        let mut visit = |expr, way| self.find_watched(expr, place, way, found);
        let reversed = way.map(|same| !same);
        match expr {
            Expr::Not(inner) => visit(inner, reversed),
            Expr::And(two) | Expr::Or(two) => two.iter().for_each(|operand| visit(operand, way)),
            Expr::Implies(two) => {
                two.iter().zip([reversed, way]).for_each(|(operand, way)| visit(operand, way))
            }
            Expr::At(_, keys, inner) => {
                keys.iter().for_each(|key| visit(key, None));
                let wants = |key: &Expr| match key {
                    Expr::Index(index) => place[*index].clone(),
                    _ => key.constant().map(|value| Wants::Constant(value.into_key())),
                };
                self.find_watched(inner, &Vec::from_iter(keys.iter().map(wants)), way, found);
            }
            _ => {
                expr.children().into_iter().for_each(|child| visit(child, None));
                let Some(cell) = expr.cell() else { return };
                let is_own =
                    self.graph.cells[cell].scope != GLOBAL && !matches!(expr, Expr::Count(_));
                let fixed = place.iter().enumerate().filter(|_| is_own);
                let tests =
                    fixed.filter_map(|(index, wants)| Some((Has::Index(index), wants.clone()?)));
                let way = way.filter(|_| matches!(expr, Expr::Stored(_)));
                found.push(Watched { cell, tests: tests.collect(), way });
            }
        }
    }
}
