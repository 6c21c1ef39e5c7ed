//! Values and truths, each with how far it could be from what it is.

use super::doubt::{Cause, Doubt, join};
use super::moment::Moment;
use crate::datum::{Arithmetic, Datum, Relation};
use crate::expr::connect;
use crate::scale::Scale;
use std::cmp::Ordering;
use std::rc::Rc;

/// Of a condition, or of an event's presence.
#[derive(Clone, Debug, Default)]
pub struct Truth {
    pub value: Option<bool>,
    pub doubt: Option<Doubt>,
}

impl Truth {
    #[inline]
    pub fn sure(value: bool) -> Self {
        Self { value: Some(value), doubt: None }
    }

    #[inline]
    pub fn is_true(&self) -> bool {
        self.value == Some(true)
    }

    #[inline]
    pub fn is_surely(&self, value: bool) -> bool {
        self.value == Some(value) && self.doubt.is_none()
    }

    #[inline]
    pub fn is_possible(&self) -> bool {
        self.is_true() || self.doubt.is_some()
    }

    /// Undefined becomes false.
    #[inline]
    pub fn held(self) -> Self {
        Self { value: Some(self.is_true()), ..self }
    }

    #[inline]
    pub fn negated(self) -> Self {
        Self { value: self.value.map(|value| !value), ..self }
    }

    #[inline]
    pub fn doubted(self, doubt: Option<Doubt>) -> Self {
        Self { value: self.value, doubt: join(self.doubt, doubt) }
    }

    #[inline]
    fn connect(self, decisive: bool, other: impl FnOnce() -> Self) -> Self {
        if self.is_surely(decisive) {
            return self;
        }
        let other = other();
        if other.is_surely(decisive) {
            return other;
        }
        Self {
            value: connect(decisive, self.value, other.value),
            doubt: join(self.doubt, other.doubt),
        }
    }

    #[inline]
    pub fn and(self, other: impl FnOnce() -> Self) -> Self {
        self.connect(false, other)
    }

    #[inline]
    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        self.connect(true, other)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Blurred {
    pub datum: Datum,
    pub blur: Option<Rc<Blur>>,
}

#[derive(Debug)]
pub struct Blur {
    pub doubt: Doubt,
    /// Without one, it could be anything.
    range: Option<Range>,
}

/// How much smaller and how much larger a number could be.
#[derive(Clone, Debug, Default)]
struct Range {
    below: f64,
    above: f64,
    /// The step whose time it is, but for an exact amount.
    anchor: Option<Rc<Moment>>,
}

impl From<Datum> for Blurred {
    #[inline]
    fn from(datum: Datum) -> Self {
        Self { datum, blur: None }
    }
}

impl From<Truth> for Blurred {
    #[inline]
    fn from(truth: Truth) -> Self {
        Self::from(Datum::from(truth.value)).doubted(truth.doubt)
    }
}

impl Blurred {
    fn ranged(datum: Datum, doubt: Doubt, range: Range) -> Self {
        let is_sharp = range.below == 0.0 && range.above == 0.0;
        Self { datum, blur: (!is_sharp).then(|| Rc::new(Blur { doubt, range: Some(range) })) }
    }

    pub fn within(datum: Datum, below: f64, above: f64, doubt: Doubt) -> Self {
        Self::ranged(datum, doubt, Range { below, above, anchor: None })
    }

    pub fn time(datum: Datum, moment: &Rc<Moment>, scale: Scale) -> Self {
        let stamp = &moment.stamp;
        if stamp.earliest == stamp.latest {
            return datum.into();
        }
        let [below, above] =
            [stamp.time - stamp.earliest, stamp.latest - stamp.time].map(|it| scale.bare_float(it));
        Self::ranged(
            datum,
            Rc::new(Cause::Time(vec![moment.clone()])),
            Range { below, above, anchor: Some(moment.clone()) },
        )
    }

    #[inline]
    pub fn doubt(&self) -> Option<Doubt> {
        self.blur.as_ref().map(|blur| blur.doubt.clone())
    }

    /// With a doubt, it could be anything.
    #[inline]
    pub fn doubted(self, doubt: Option<Doubt>) -> Self {
        if doubt.is_none() {
            return self;
        }
        let blur = join(doubt, self.doubt()).map(|doubt| Rc::new(Blur { doubt, range: None }));
        Self { datum: self.datum, blur }
    }

    #[inline]
    pub fn truth(&self) -> Truth {
        Truth { value: self.datum.truth(), doubt: self.doubt() }
    }

    pub fn is_defined(&self) -> Truth {
        let doubt = self.doubt().filter(|_| self.range().is_none());
        Truth { value: Some(self.datum.is_defined()), doubt }
    }

    fn range(&self) -> Option<Range> {
        self.blur.as_ref().map_or(Some(Range::default()), |blur| blur.range.clone())
    }

    /// After a conversion, such as the one to a variable's type.
    pub fn converted(self, datum: Datum) -> Self {
        let (Some(blur), Some(range)) = (&self.blur, self.range()) else {
            return Self { datum, ..self };
        };
        match (&self.datum, &datum) {
            (Datum::Int(_), Datum::Int(_) | Datum::Float(_))
            | (Datum::Float(_), Datum::Float(_)) => Self { datum, ..self },
            (_, Datum::Int(_)) => {
                Self::within(datum, range.below + 1.0, range.above + 1.0, blur.doubt.clone())
            }
            _ => Self::from(datum).doubted(self.doubt()),
        }
    }

    #[inline]
    pub fn apply(&self, operator: Arithmetic, other: &Self, scale: Scale) -> Self {
        let datum = self.datum.apply(operator, &other.datum);
        match join(self.doubt(), other.doubt()) {
            None => datum.into(),
            Some(doubt) => self.apply_blurred(operator, other, datum, doubt, scale),
        }
    }

    fn apply_blurred(
        &self,
        operator: Arithmetic,
        other: &Self,
        mut datum: Datum,
        mut doubt: Doubt,
        scale: Scale,
    ) -> Self {
        if [self, other].iter().any(|it| it.blur.is_none() && it.datum.number().is_none()) {
            return datum.into();
        }
        let (Some(a), Some(b), true) = (self.range(), other.range(), datum.is_defined()) else {
            return Self::from(datum).doubted(Some(doubt));
        };
        let sharp = |it: &Self| it.datum.number().filter(|_| it.blur.is_none());
        let scaled = |range: &Range, factor: f64, slack: f64| {
            let (below, above) =
                if factor < 0.0 { (range.above, range.below) } else { (range.below, range.above) };
            Range {
                below: below * factor.abs() + slack,
                above: above * factor.abs() + slack,
                anchor: None,
            }
        };
        let range = match (operator, sharp(self), sharp(other)) {
            (Arithmetic::Add | Arithmetic::Subtract, _, Some(_)) => a,
            (Arithmetic::Add, Some(_), _) => b,
            (Arithmetic::Add, ..) => {
                Range { below: a.below + b.below, above: a.above + b.above, anchor: None }
            }
            (Arithmetic::Subtract, ..) => {
                let (mut below, mut above) = (a.below + b.above, a.above + b.below);
                if let (Some(from), Some(to)) = (b.anchor, a.anchor) {
                    if let Some(error) =
                        from.stamp.own_error(&to.stamp).map(|error| scale.bare_float(error))
                    {
                        (below, above) = (below.min(error), above.min(error));
                        // The mote's own count is the better figure, unless it counts other cycles.
                        let excess = to.stamp.offset() - from.stamp.offset();
                        if (-above..=below).contains(&(excess as f64)) {
                            datum = datum.apply(operator, &Datum::Int(excess));
                            (below, above) = (below - excess as f64, above + excess as f64);
                        }
                    }
                    doubt = Rc::new(Cause::Time(vec![from, to]));
                }
                Range { below, above, anchor: None }
            }
            (Arithmetic::Multiply, _, Some(factor)) => scaled(&a, factor, 0.0),
            (Arithmetic::Multiply, Some(factor), _) => scaled(&b, factor, 0.0),
            (Arithmetic::Divide, _, Some(divisor)) => {
                let truncates = self.datum.integer().is_some() && other.datum.integer().is_some();
                scaled(&a, 1.0 / divisor, f64::from(u8::from(truncates)))
            }
            (Arithmetic::Min | Arithmetic::Max, ..) => {
                Range { below: a.below.max(b.below), above: a.above.max(b.above), anchor: None }
            }
            _ => return Self::from(datum).doubted(Some(doubt)),
        };
        Self::ranged(datum, doubt, range)
    }

    #[inline]
    pub fn compare(&self, relation: Relation, other: &Self, scale: Scale) -> Truth {
        let value = self.datum.compare(relation, &other.datum);
        let is_sharp = self.blur.is_none() && other.blur.is_none();
        Truth {
            value,
            doubt: if is_sharp { None } else { self.compare_blurred(relation, other, scale) },
        }
    }

    fn compare_blurred(&self, relation: Relation, other: &Self, scale: Scale) -> Option<Doubt> {
        if [self, other].iter().any(|it| it.blur.is_none() && !it.datum.is_defined()) {
            return None;
        } else if self.range().is_none() || other.range().is_none() {
            return join(self.doubt(), other.doubt());
        }
        let difference = self.apply(Arithmetic::Subtract, other, scale);
        let (Some(number), Some(range)) = (difference.datum.number(), difference.range()) else {
            return difference.doubt();
        };
        let [least, most] =
            [number - range.below, number + range.above].map(|it| it.partial_cmp(&0.0));
        let possible = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
        let mut outcomes =
            possible.filter(|it| (least..=most).contains(&Some(*it))).map(|it| relation.admits(it));
        let first = outcomes.next();
        difference.doubt().filter(|_| outcomes.any(|other| Some(other) != first))
    }
}
