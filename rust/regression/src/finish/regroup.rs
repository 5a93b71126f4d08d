//! Finding the grouping of a formula that is shortest to describe.

use parsimon_numeric::{Op, Token};
use parsimon_tree::{Tree, subtree};

use super::polish::{Draft, Finisher};
use crate::algebra::{Algebra, Part, Style};
use crate::evidence::description::Description;

/// What a constant counts as, in nats, when groupings are compared.
const CONSTANT: f64 = 6.0;
/// What a fraction bar costs a reader, on top of its description.
const FRACTION: f64 = 0.7;
/// Longer formulas are not laws, and have too many groupings.
const MAX_LENGTH: usize = 45;

impl Finisher<'_, '_> {
    /// Descends from the formula as it stands and from its multiplied-out form, and keeps the better end.
    pub fn regroup(&mut self, draft: &mut Draft) {
        if draft.tree.len() > MAX_LENGTH {
            return;
        }
        let mut expanded = draft.tree.clone();
        for _ in 0..6 {
            let mut sites = crate::algebra::terms(&expanded);
            let next =
                sites.find_map(|site| self.rewrite(&expanded, site, |algebra, value| algebra.expand(value, |_| 0)));
            drop(sites);
            let Some(next) = next.filter(|next| next.len() <= 2 * MAX_LENGTH) else { break };
            expanded = next;
        }
        let ends = [draft.tree.clone(), expanded].map(|start| self.descend(start));
        let best = ends
            .into_iter()
            .filter(|end| self.reference.problem.permits(end))
            .min_by(|a, b| self.cost(a).total_cmp(&self.cost(b)));
        if let Some(best) = best.filter(|best| *best != draft.tree)
            && let Some(better) =
                self.fit(&best).filter(|new| new.description_length < draft.description_length + 2.0 * FRACTION)
        {
            *draft = Draft { description_length: better.description_length.min(draft.description_length), ..better };
        }
    }

    fn cost(&self, formula: &Tree) -> f64 {
        let Description { form, constants, .. } = self.reference.problem.description(formula);
        let fractions = formula.iter().filter(|node| Token::of(node) == Token::Call(Op::Div)).count();
        form + FRACTION * fractions as f64 + CONSTANT * constants + 1e-3 * formula.len() as f64
    }

    fn descend(&mut self, mut formula: Tree) -> Tree {
        loop {
            let mut best = formula.clone();
            for site in (0..formula.len()).filter(|&site| formula[site].size > 3) {
                for choice in 0..formula[site].size as usize / 2 {
                    let regroup = |algebra: &mut Algebra, value| {
                        algebra.factor(value, |_| choice).or_else(|| algebra.expand(value, |_| choice))
                    };
                    let Some(changed) = self.rewrite(&formula, site, regroup) else { break };
                    if self.cost(&changed) < self.cost(&best) && self.reference.problem.permits(&changed) {
                        best = changed;
                    }
                }
            }
            if best == formula {
                return formula;
            }
            formula = best;
        }
    }

    fn rewrite(
        &mut self,
        formula: &Tree,
        site: usize,
        rule: impl FnOnce(&mut Algebra, Part) -> Option<Part>,
    ) -> Option<Tree> {
        let value = self.read(subtree(formula, site));
        let (algebra, mut changed) = (&mut self.workspace.algebra, Tree::default());
        let value = rule(algebra, value)?;
        changed.replace_with(formula, site, |changed| algebra.write(value, Style::Bare, changed));
        self.simplify(&changed)
    }
}
