//! Matching library entries against the residual, at any node of a formula.
//!
//! To first order, adding c*t to a node changes the formula by c*t times the derivative by that node. So one pass
//! that gives that derivative prices any number of entries, at a few inner products each, and allows for the refit
//! of the formula's other constants.

use parsimon_evolve::Rng;
use parsimon_numeric::fit::Match;
use parsimon_numeric::kernel::{dot, multiply};
use parsimon_numeric::{Dimension, Op, Sample, Write, constants};
use rand::RngExt;

use crate::knowledge::Monomials;
use crate::library::{Library, draw};
use crate::problem::Workspace;

/// The most entries that are multiplied into one scion.
const MAX_ENTRIES: usize = 3;
/// With fewer entries of a dimension than this, a monomial stands in for them.
const FEW_ENTRIES: usize = 4;
/// The column of what an entry is multiplied by in its effect on the residual. Products with entries follow it.
pub const LEVER: usize = 0;

/// How a scion t is joined to the value v of a node.
#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    /// v + c*t, perhaps with an offset.
    Add { offset: bool },
    /// v times a function of t that is near 1.
    Scale,
    /// The whole formula, plus c*v*t.
    Interact,
}

pub struct Matching<'a> {
    pub library: &'a Library,
    /// Its rows begin as the library's do.
    pub sample: &'a Sample<f32>,
    /// Entries to try for each factor of the scion.
    pub candidates: usize,
    /// What each node of the scion takes off its merit.
    pub thrift: f64,
    /// What the scion must have, and what can give it that besides the entries.
    pub dimension: Dimension,
    pub monomials: Option<&'a Monomials>,
}

impl Matching<'_> {
    /// Finds the best product of entries for the `site` of the workspace's first tree, and writes it into the second.
    /// Returns its coefficient, and its mean as the site weighs it.
    pub fn find(&self, site: usize, joint: Joint, rng: &mut Rng, workspace: &mut Workspace) -> Option<(f64, f64)> {
        let library = self.library;
        project(self.sample, self.sample.rows().min(library.rows()), site, joint, workspace);
        let Workspace { fitter, projection, columns, entries, trees: [_, scion], .. } = workspace;
        scion.clear();
        let (mut best, mut best_merit, mut factors) = (Match::default(), 0.0, 0);
        let shelf = library.shelf(self.dimension);
        if let Some(monomials) = self.monomials.filter(|_| !self.dimension.is_none())
            && (shelf.len() < FEW_ENTRIES || rng.random_bool(0.3))
        {
            monomials.draw(self.dimension, rng, scion)?;
            let values = fitter.machine.values(scion, self.sample);
            let (product, lever) = columns.pair(LEVER + 1, LEVER);
            product.fill(0.0);
            product.iter_mut().zip(lever).zip(values).for_each(|((product, lever), value)| *product = lever * value);
            columns.set(LEVER + 2, std::iter::repeat(1.0));
            projection.try_each(columns.padded(LEVER + 1), (1, |_| columns.padded(LEVER + 2)), |_, found| best = found);
            (best_merit, factors) = (best.gain / (1.0 + self.thrift * scion.len() as f64), 1);
        }
        while factors == 0 || factors < MAX_ENTRIES && rng.random_bool(0.4) {
            let shelf = if factors == 0 { shelf } else { library.shelf(Dimension::NONE) };
            entries.clear();
            entries.extend((0..self.candidates).filter_map(|_| draw(shelf, rng)));
            let mut winner = None;
            let candidates = (entries.len(), |index| library.values(entries[index]));
            projection.try_each(columns.padded(factors), candidates, |index, found| {
                let length = scion.len() + library.tree(entries[index]).len();
                let merit = found.gain / (1.0 + self.thrift * length as f64);
                if merit > best_merit {
                    (best, best_merit, winner) = (found, merit, Some(entries[index]));
                }
            });
            let Some(entry) = winner else { break };
            scion.append(library.tree(entry));
            if factors > 0 {
                scion.wrap(0, Op::Mul, |_| ());
            }
            let (longer, shorter) = columns.pair(factors + 1, factors);
            multiply(shorter, library.values(entry), longer);
            factors += 1;
        }
        let lever = columns.padded(LEVER);
        (factors > 0).then(|| (best.coefficient, dot(columns.padded(factors), lever) / dot(lever, lever)))
    }
}

/// Sets the lever, and projects out of the residual whatever the formula's constants can already explain.
pub fn project(sample: &Sample<f32>, rows: usize, site: usize, joint: Joint, workspace: &mut Workspace) {
    let Workspace { fitter, projection, columns, trees: [host, _], .. } = workspace;
    let count = constants(host).count();
    fitter.machine.differentiate(host, sample, Some(site));
    fitter.machine.run(sample, 0..rows);
    let (outputs, scales) = fitter.machine.scaled_outputs(sample);
    let [residual, adjoint, value] = [0, 1, 2].map(|place| outputs.padded(count + place));
    columns.reshape(1 + MAX_ENTRIES, rows);
    match (joint, scales) {
        (Joint::Add { .. }, _) => columns.padded_mut(LEVER).copy_from_slice(adjoint),
        (Joint::Scale, _) => _ = multiply(adjoint, value, columns.padded_mut(LEVER)),
        (Joint::Interact, None) => columns.padded_mut(LEVER).copy_from_slice(value),
        (Joint::Interact, Some(scales)) => {
            columns.set(LEVER, value.iter().zip(scales).map(|(value, scale)| value * scale))
        }
    }
    projection.reset(residual, count + 1);
    (0..count).for_each(|constant| projection.include(outputs.padded(constant)));
    if matches!(joint, Joint::Scale | Joint::Add { offset: true }) {
        projection.include(columns.padded(LEVER));
    }
}
