//! What the user knows before the search, as checks on a formula.
//!
//! Scaling, limits and a template bind a formula's form, so a child is checked before it is fitted. Monotonicity, bounds
//! and the number of constants depend on the fit, so they are checked after it, and again after each step of finishing.

mod costs;
mod dimensions;
mod limits;
mod monomials;
mod probes;
mod proof;
mod shape;
mod template;

use std::borrow::Cow;

use costs::Costs;
pub use dimensions::{Dimensions, PURE, Unit};
use limits::Limits;
pub use monomials::Monomials;
use parsimon_numeric::oracle::arguments;
use parsimon_numeric::{Definitions, Interval, Loss, LossKind, Op, Token, constants};
use parsimon_tree::{Node, Tree, subtree};
pub use probes::Probes;
pub use shape::Shape;
pub use template::{Parameter, Template};

use crate::algebra::Keep;
use crate::{Settings, Survey};

/// [`Knowledge`](crate::Knowledge) that has been checked against the table and the operators.
pub struct Prior {
    pub dimensions: Option<Dimensions>,
    /// If constants are pure numbers, so that only the columns can make a dimension.
    pub monomials: Option<Monomials>,
    pub template: Option<Template>,
    pub costs: Costs,
    pub max_constants: Option<usize>,
    /// The survey's, and the constant columns that bring a unit.
    pub usable: Vec<usize>,
    limits: Limits,
    /// Columns, each with 1 or -1.
    monotonic: Vec<(usize, f64)>,
    bounds: Interval,
    definitions: Definitions,
}

impl Prior {
    pub fn new(
        settings: &Settings,
        definitions: &Definitions,
        survey: &Survey,
        loss: Option<&Loss>,
    ) -> Result<Self, String> {
        let known = &settings.knowledge;
        known.check(survey.ranges.len())?;
        let dimensions = known.units.as_ref().map(|table| Dimensions::new(table, survey.ranges.len()));
        let strict = dimensions.as_ref().filter(|dimensions| dimensions.is_strict);
        let mut usable = survey.usable.clone();
        strict.inspect(|dimensions| dimensions.add_carriers(&survey.ranges, &mut usable));
        let monomials = strict.map(|dimensions| Monomials::new(dimensions, &usable, &survey.ranges)).transpose()?;
        let template = known.template.as_ref().map(|text| Template::new(text, &known.names, definitions, survey));

        let [low, high] = known.bounds;
        let is_mean_count = loss.is_some_and(|loss| matches!(loss.kind(), LossKind::Poisson { .. }));
        let low = low.unwrap_or(if is_mean_count { 0.0 } else { f64::NEG_INFINITY });
        let bounds = Interval { low, high: high.unwrap_or(f64::INFINITY) };
        if bounds.low >= bounds.high {
            return Err(format!("bounds leave no room between {} and {}", bounds.low, bounds.high));
        }
        let prior = Self {
            template: template.transpose()?,
            costs: Costs::new(known, definitions, settings.complexity)?,
            max_constants: known.max_constants,
            limits: Limits::new(known, definitions)?,
            monotonic: known
                .monotonic
                .iter()
                .map(|&(column, rises)| (column, if rises { 1.0 } else { -1.0 }))
                .collect(),
            definitions: definitions.clone(),
            dimensions,
            monomials,
            usable,
            bounds,
        };
        prior.template.as_ref().map(|template| template.check(&prior, settings.max_length)).transpose()?;
        Ok(prior)
    }

    /// The parameter that the form of `formula` breaks, with the user's operators as calls or spelled out.
    pub fn broken_by(&self, formula: &[Node]) -> Option<&'static str> {
        if self.dimensions.is_none() && self.limits.is_empty() {
            return None;
        }
        let spelled = self.definitions.spell_out(formula);
        if self.dimensions.as_ref().is_some_and(|dimensions| !dimensions.allow(&spelled)) {
            return Some("units");
        }
        let is_spelled = matches!(spelled, Cow::Owned(_));
        self.limits.broken_by(formula).or_else(|| self.limits.broken_by(&spelled).filter(|_| is_spelled))
    }

    /// Undoes what showing a formula did: it loses its cut-offs at the bounds, and the numbers that the template or
    /// the units dictate are fixed again.
    pub fn as_searched(&self, formula: &mut Tree) {
        for (op, bound) in [(Op::Min, self.bounds.high), (Op::Max, self.bounds.low)] {
            let is_cut_off = Token::of(&formula[0]) == Token::Call(op)
                && Token::of(&formula[arguments(formula, 0)[1]]).number() == Some(bound);
            if is_cut_off && self.template.is_none() {
                *formula = subtree(formula, 1).into();
            }
        }
        self.template.iter().for_each(|template| template.fix_numbers(formula));
        self.dimensions.iter().for_each(|dimensions| dimensions.pin_exponents(formula, &self.definitions));
    }

    /// Counted as printed, where one of the user's operators may repeat its argument.
    pub fn has_too_many_constants(&self, formula: &[Node]) -> bool {
        self.max_constants.is_some_and(|most| constants(&self.definitions.spell_out(formula)).count() > most)
    }

    /// Whether some formulas are ruled out by their form alone.
    pub fn binds_form(&self) -> bool {
        self.dimensions.is_some() || self.template.is_some() || self.counts_nodes() || !self.limits.is_empty()
    }

    pub fn binds_shape(&self) -> bool {
        !self.monotonic.is_empty() || self.bounds != Interval::ALL
    }

    /// Whether the constants that rescaling a column brings in could break it.
    pub fn counts_nodes(&self) -> bool {
        self.max_constants.is_some() || self.limits.limits_lengths()
    }

    /// What the normal form must leave as it is, so that a formula with sound units still has them.
    pub fn keep(&self) -> Keep {
        let groups = self.monomials.is_some();
        Keep { groups, scales: self.dimensions.is_some() && !groups }
    }
}
