//! Losses. The machine computes squares itself; any other loss is a tape of its own, which turns predictions into the
//! weighted least squares that approximate it there.

mod shapes;
mod weigher;

use std::fmt;
use std::sync::Arc;

use parsimon_tree::Tree;
pub(crate) use weigher::Weigher;

use crate::infix::parse_with;
use crate::tape::Tape;
use crate::{Definitions, derivative, variables};

const MAX_LENGTH: usize = 100;

/// From targets and predictions to each row's loss.
pub type LossFunction = Arc<dyn Fn(&[f64], &[f64]) -> Vec<f64> + Send + Sync>;

#[derive(Clone, Default)]
pub enum LossKind {
    #[default]
    Squared,
    /// Squares, with the rows [scaled](Loss::row_scale) by their targets.
    Relative,
    Absolute,
    Huber {
        delta: f64,
    },
    Quantile {
        level: f64,
    },
    /// The deviance. Below `floor` it goes on as a parabola, so that a fit can recover from a negative mean.
    Poisson {
        floor: f64,
    },
    /// Of log-odds, against targets from 0 to 1.
    Logistic,
    /// In the prediction and the target, with its first two derivatives by the prediction.
    Expression(Arc<[Tree; 3]>),
    Function(LossFunction),
}

#[derive(Clone, Default)]
pub struct Loss {
    kind: LossKind,
    is_tempered: bool,
    /// One for the loss alone, and one for its approximation too. Squares need none.
    tapes: Option<Arc<[Tape; 2]>>,
}

impl From<LossKind> for Loss {
    fn from(kind: LossKind) -> Self {
        let is_quadratic = matches!(kind, LossKind::Squared | LossKind::Relative);
        Self { tapes: (!is_quadratic).then(|| Arc::new(shapes::compile(&kind, None))), kind, is_tempered: false }
    }
}

impl fmt::Debug for Loss {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Loss")
    }
}

impl Loss {
    /// Reads a name, `huber(delta)`, `quantile(level)`, or an expression in `y` and `prediction`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let setting = |name| text.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')')?.parse::<f64>().ok();
        Ok(Self::from(match (text, setting("huber"), setting("quantile")) {
            ("squared", ..) => LossKind::Squared,
            ("relative", ..) => LossKind::Relative,
            ("absolute", ..) => LossKind::Absolute,
            ("poisson", ..) => LossKind::Poisson { floor: 1e-200 },
            ("logistic", ..) => LossKind::Logistic,
            (_, Some(delta), _) if delta > 0.0 && delta.is_finite() => LossKind::Huber { delta },
            (_, Some(delta), _) => return Err(format!("the Huber loss needs a positive delta, not {delta}")),
            (_, _, Some(level)) if level > 0.0 && level < 1.0 => LossKind::Quantile { level },
            (_, _, Some(level)) => return Err(format!("a quantile's level lies between 0 and 1, and is not {level}")),
            _ => LossKind::Expression(Arc::new(expression(text).map_err(|fault| {
                let names = "squared, relative, absolute, huber, quantile, poisson and logistic";
                let text = format!("{text:.80}");
                format!("the loss {text:?} is none of {names}, nor an expression in y and prediction: {fault}")
            })?)),
        }))
    }

    pub fn kind(&self) -> &LossKind {
        &self.kind
    }

    #[inline]
    pub fn is_quadratic(&self) -> bool {
        self.tapes.is_none()
    }

    /// What a row's residual is multiplied by, if squares are its loss. In general, the root of what its loss is.
    pub fn row_scale(&self, weight: f64, target: f64) -> f64 {
        if matches!(self.kind, LossKind::Relative) && weight > 0.0 {
            weight.sqrt() / target.abs()
        } else {
            weight.sqrt()
        }
    }

    /// Says why the loss is not defined for this target, if it is not.
    pub fn objection(&self, target: f64) -> Option<&'static str> {
        match self.kind {
            LossKind::Relative if target == 0.0 => Some("the relative loss divides by y, and y has a zero"),
            LossKind::Poisson { .. } if target < 0.0 => {
                Some("the Poisson loss is for counts, and y has a negative value")
            }
            LossKind::Logistic if !(0.0..=1.0).contains(&target) => Some("the logistic loss needs y to be from 0 to 1"),
            _ => None,
        }
    }

    /// Up to a factor, the same loss for targets that have been divided by `unit`, and are now of about this `size`.
    pub fn rescaled(&self, unit: f64, size: f64) -> Self {
        match self.kind {
            LossKind::Huber { delta } => LossKind::Huber { delta: delta / unit }.into(),
            LossKind::Poisson { .. } => LossKind::Poisson { floor: 1e-6 * size }.into(),
            _ => self.clone(),
        }
    }

    /// The robust losses, levelling off for residuals beyond `reach`. The others as they are.
    /// Even a linear loss pays well for a spike that passes through one wild target.
    pub fn tempered(&self, reach: f64) -> Self {
        let cap = match self.kind {
            LossKind::Absolute => reach,
            LossKind::Huber { delta } => delta * reach.max(delta),
            _ => return self.clone(),
        };
        Self {
            kind: self.kind.clone(),
            is_tempered: true,
            tapes: Some(Arc::new(shapes::compile(&self.kind, Some(cap)))),
        }
    }

    pub fn is_tempered(&self) -> bool {
        self.is_tempered
    }

    /// A mean loss beyond which the slope says too little, and a fit does better to start from small weights.
    pub(crate) fn plateau(&self) -> f64 {
        if matches!(self.kind, LossKind::Logistic) { 0.8 } else { f64::INFINITY }
    }

    /// How far beyond a parabola's optimum to step, once the gains are small. One that clears a kink is far too stiff.
    pub(crate) fn stride(&self) -> f64 {
        if matches!(self.kind, LossKind::Absolute | LossKind::Quantile { .. }) { 2.5 } else { 1.0 }
    }

    /// An error at which a fit stops. Log-odds that separate the classes would otherwise grow without end.
    pub fn enough(&self) -> f64 {
        if matches!(self.kind, LossKind::Logistic) { 2.0 } else { 0.0 }
    }
}

fn expression(text: &str) -> Result<[Tree; 3], String> {
    let column =
        |name: &str| ["prediction", "y"].iter().position(|known| *known == name).ok_or(format!("it reads `{name}`"));
    let value = parse_with(text, Definitions::NONE, column).map_err(|error| error.to_string())?;
    if value.len() > MAX_LENGTH || !variables(&value).any(|column| column == 0) {
        return Err(format!("it must read the prediction, and have at most {MAX_LENGTH} nodes"));
    }
    let differentiate = |tree: &Tree| derivative(tree, 0).ok_or("its derivatives are too long");
    let slope = differentiate(&value)?;
    let curvature = differentiate(&slope)?;
    Ok([value, slope, curvature])
}
