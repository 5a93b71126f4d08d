//! Each loss as instructions: its value, and the parabola that approximates it at a prediction.

use super::LossKind;
use crate::lowering::forward;
use crate::tape::{Draft, Tape, Term};
use crate::{Definitions, Op};

/// The input columns. A residual counts as no smaller than `BLUR` where a kink would otherwise pin the fit to its row.
pub(super) const PREDICTION: usize = 0;
pub(super) const TARGET: usize = 1;
pub(super) const SCALE: usize = 2;
pub(super) const BLUR: usize = 3;
/// The first of three that hold the value and the two derivatives of a [`LossKind::Function`].
pub(super) const SAMPLED: usize = 4;
pub(super) const INPUTS: usize = 7;

/// The relative gap within which the Poisson deviance is summed as a series.
const NEAR: f64 = 0.01;

/// Moving the prediction by d changes the loss by about `stiffness*d**2 - 2*pull*d`.
#[derive(Clone, Copy)]
struct Shape<'a> {
    value: Term<'a>,
    pull: Term<'a>,
    stiffness: Term<'a>,
}

/// The first tape gives the root of each row's weighted loss. The second also gives its scale and its scaled residual.
pub(super) fn compile(kind: &LossKind, cap: Option<f64>) -> [Tape; 2] {
    [false, true].map(|approximates| {
        let mut tape = Tape::default();
        let draft = Draft::new(&mut tape);
        let (shape, scale) = (shape(&draft, kind), draft.input(SCALE));
        let Shape { value, pull, stiffness } = cap.map_or(shape, |cap| temper(&draft, shape, cap));
        draft.output(value.apply(Op::Sqrt) * scale);
        if approximates {
            let root = stiffness.apply(Op::Sqrt);
            draft.output(root * scale);
            draft.output(pull / root * scale);
        }
        draft.finish();
        tape
    })
}

fn temper<'a>(draft: &'a Draft<'a>, Shape { value, pull, stiffness }: Shape<'a>, cap: f64) -> Shape<'a> {
    let excess = (value / cap).combine(Op::Max, draft.one());
    let value = value.combine(Op::Min, draft.number(cap)) + (excess - 1.0) / excess * cap;
    Shape { value, pull: pull / (excess * excess), stiffness: stiffness / (excess * excess) }
}

fn shape<'a>(draft: &'a Draft<'a>, kind: &LossKind) -> Shape<'a> {
    let [prediction, y, blur] = [PREDICTION, TARGET, BLUR].map(|column| draft.input(column));
    let at_least = |term: Term<'a>, least| term.combine(Op::Max, draft.number(least));
    let residual = y - prediction;
    let distance = residual.apply(Op::Abs);
    let blurred = distance.combine(Op::Max, blur);
    let towards_target = |value, stiffness| Shape { value, pull: residual * stiffness, stiffness };
    // The parabola that touches both flanks, and so never overshoots.
    let kinked = |level: f64, factor: f64| Shape {
        value: (distance * 0.5 + residual * (level - 0.5)) * factor,
        pull: residual / blurred * (factor / 4.0) + (level - 0.5) * factor / 2.0,
        stiffness: draft.number(factor / 4.0) / blurred,
    };
    // The secant to the target is stiff enough where the second derivative is not, as on the flanks of a kink.
    let differentiated = |[value, slope, curvature]: [Term<'a>; 3]| Shape {
        value,
        pull: slope * -0.5,
        stiffness: at_least((slope.apply(Op::Abs) / blurred).combine(Op::Max, curvature) * 0.5, 1e-30),
    };
    match *kind {
        LossKind::Squared | LossKind::Relative => towards_target(residual * residual, draft.one()),
        LossKind::Absolute => kinked(0.5, 2.0),
        LossKind::Huber { delta } => {
            let inside = distance.combine(Op::Min, draft.number(delta));
            towards_target(inside * (distance - inside * 0.5), draft.number(delta / 2.0) / at_least(distance, delta))
        }
        LossKind::Quantile { level } => kinked(level, 1.0),
        LossKind::Poisson { floor } => {
            let mean = at_least(prediction, floor);
            let (gap, stiffness) = (y - mean, draft.one() / mean);
            let direct = at_least(y * at_least(y * stiffness, 1e-30).apply(Op::Log) - gap, 0.0) * 2.0;
            // Near the target that difference cancels, and its series takes over.
            let ratio = at_least(gap * stiffness, -NEAR).combine(Op::Min, draft.number(NEAR));
            let series = [15.0, -10.0, 6.0, -3.0, 1.0]
                .into_iter()
                .fold(draft.number(-1.0 / 21.0), |sum, divisor| sum * ratio + 1.0 / divisor);
            let is_near = (draft.number(NEAR) - ratio.apply(Op::Abs)).apply(Op::Step);
            let deviance = is_near * series * ratio * gap + (draft.one() - is_near) * direct;
            towards_target(deviance + (mean - prediction) * (residual + gap) * stiffness, stiffness)
        }
        LossKind::Logistic => {
            let odds = (-prediction.apply(Op::Abs)).apply(Op::Exp);
            let lesser = odds / (odds + 1.0);
            let chance = lesser + prediction.apply(Op::Step) * (lesser * -2.0 + 1.0);
            Shape {
                value: at_least(prediction, 0.0) - y * prediction + (odds + 1.0).apply(Op::Log),
                pull: (y - chance) * 0.5,
                stiffness: at_least(lesser - lesser * lesser, 1e-6) * 0.5,
            }
        }
        LossKind::Expression(ref trees) => differentiated(trees.each_ref().map(|tree| {
            forward(draft, tree, Definitions::NONE, |column| [prediction, y][column].operand, &mut Vec::new())
        })),
        LossKind::Function(_) => differentiated([0, 1, 2].map(|order| draft.input(SAMPLED + order))),
    }
}
