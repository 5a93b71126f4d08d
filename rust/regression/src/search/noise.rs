//! Whether the noise has one size, or grows with the value.

use parsimon_numeric::LossKind;
use parsimon_numeric::fit::{Effort, Fitter};
use parsimon_tree::Tree;

use crate::table::{Data, Scaling, Table};

/// Whether relative noise has a decisively higher Gaussian likelihood for the best of `formulas`, judged on the first `rows`.
///
/// Dividing by the observed value biases a fit towards zero, by about twice the square of the relative noise, so large
/// relative errors need stronger evidence and very large ones rule the relative loss out.
pub fn is_relative(table: &Table, formulas: &[Tree], rows: usize, was_relative: bool) -> bool {
    let [squared, relative] = [LossKind::Squared, LossKind::Relative].map(|loss| {
        let data: Data<f32> = table.data_for(formulas, rows, &loss.into(), Scaling::Search);
        let mut fitter = Fitter::default();
        let errors =
            formulas.iter().filter_map(|formula| fitter.fit(&mut formula.clone(), &data.sample, Effort::new(6, 1e-2)));
        let error = errors.fold(f64::INFINITY, f64::min);
        let log_scale =
            data.sample.scales().map_or(0.0, |scales| scales.iter().map(|&scale| f64::from(scale).ln()).sum());
        (
            error <= data.likelihood.floor,
            (error / data.likelihood.energy).sqrt(),
            0.5 * error.ln() - log_scale / rows as f64,
        )
    });
    if squared.0 && relative.0 {
        return was_relative;
    }
    let (noise, gain) = (relative.1, squared.2 - relative.2);
    // Leaving the current loss takes more than staying with it, so that the search does not flip to and fro.
    let needed = (0.1 + 4.0 / rows as f64 + (noise / 0.25).powi(3)) * if was_relative { 0.7 } else { 1.0 };
    gain > needed
}
