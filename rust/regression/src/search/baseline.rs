//! Linear models by forward selection. They start in the archive, so that every choice is measured against them.

use parsimon_numeric::fit::Projection;
use parsimon_numeric::kernel::multiply;
use parsimon_numeric::{Columns, Op, Sample, Token, Write};
use parsimon_tree::Tree;

const MAX_ROWS: usize = 2048;
/// The most columns tried, over all steps.
const MAX_TRIALS: usize = 10_000;

/// A model for each number of terms, up to `max_length` nodes. Their constants are not fitted.
pub fn linear_models(sample: &Sample<f32>, usable: &[usize], max_length: usize) -> Vec<Tree> {
    let [scales, scaled] = [0, 1];
    let mut columns = Columns::new(2, sample.rows().min(MAX_ROWS));
    match sample.scales() {
        Some(values) => columns.set(scales, values.iter().copied()),
        None => columns.set(scales, std::iter::repeat(1.0)),
    }
    let steps = usable.len().min(max_length.saturating_sub(1) / 4).min(MAX_TRIALS / usable.len().max(1));
    let mut projection = Projection::default();
    let (product, factor) = columns.pair(scaled, scales);
    multiply(factor, sample.padded_target(), product);
    projection.reset(product, steps + 1);
    projection.include(factor);

    let mut model = Token::Constant(1.0).tree();
    let step = |_| {
        let mut best = (0.0, usable[0]);
        projection.try_each(factor, (usable.len(), |index| sample.padded_input(usable[index])), |index, found| {
            if found.gain > best.0 {
                best = (found.gain, usable[index]);
            }
        });
        multiply(factor, sample.padded_input(best.1), product);
        projection.include(product);
        let term = [Token::Constant(1.0), Token::Variable(best.1)];
        model.wrap(0, Op::Add, |model| {
            model.call(Op::Mul, |model| term.into_iter().for_each(|token| model.leaf(token)))
        });
        model.clone()
    };
    (0..steps).map(step).collect()
}
