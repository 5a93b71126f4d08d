//! A table and settings that have been checked against each other. Nothing here changes as a run goes.

use std::sync::Arc;

use parsimon_numeric::batch::Input;
use parsimon_numeric::{Definitions, Interval, Loss, LossFunction, LossKind, Vocabulary};
use parsimon_tree::Tree;

use crate::knowledge::Prior;
use crate::{Error, Settings, Survey};

/// What a caller asks for. The values must be finite, and the weights not negative.
pub struct Request<'a> {
    pub input: Input<'a>,
    /// Of `input` and `validation`. A caller that makes many jobs of one table keeps it.
    pub survey: &'a Survey,
    /// Held-out rows, with the same columns.
    pub validation: Option<Input<'a>>,
    pub settings: Settings,
    /// The loss, if `settings` only name it.
    pub function: Option<LossFunction>,
    /// Formulas to start from, in the user's units. They read only columns that the table has.
    pub initial: Vec<Tree>,
    /// Whether one of them that does not suit the settings is an error, rather than passed over.
    pub insists_on_initial: bool,
    pub threads: usize,
}

impl<'a> Request<'a> {
    /// For one thread, with nothing optional.
    pub fn new(input: Input<'a>, survey: &'a Survey, settings: Settings) -> Self {
        Self {
            input,
            survey,
            validation: None,
            settings,
            function: None,
            initial: Vec::new(),
            insists_on_initial: true,
            threads: 1,
        }
    }
}

#[derive(Clone)]
pub struct Job<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) survey: &'a Survey,
    pub(crate) validation: Option<Input<'a>>,
    pub(crate) settings: Settings,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) definitions: Definitions,
    pub(crate) prior: Arc<Prior>,
    /// A formula that meets the knowledge, in the user's units, if no constant does. A run finds it as it begins.
    pub(crate) fallback: Option<Tree>,
    pub(crate) initial: Vec<Tree>,
    pub(crate) insists_on_initial: bool,
    pub(crate) threads: usize,
    loss: Option<Loss>,
}

impl<'a> Job<'a> {
    pub fn new(request: Request<'a>) -> Result<Self, Error> {
        let Request { input, survey, validation, settings, function, mut initial, insists_on_initial, threads } =
            request;
        settings.validate()?;
        let (vocabulary, definitions) = settings.vocabulary(&initial)?;
        initial.iter_mut().for_each(|formula| *formula = definitions.abbreviate(formula));
        let loss = match function {
            Some(function) => Some(LossKind::Function(function).into()),
            None => settings.loss.as_deref().map(Loss::parse).transpose().map_err(Error::Setting)?,
        };
        loss.as_ref().map(|loss| check_targets(loss, survey)).transpose().map_err(Error::Table)?;
        // Relative error is not defined at zero, so there is then nothing to choose.
        let loss = loss.or_else(|| survey.has_zero_target.then(Loss::default));
        let prior = Arc::new(Prior::new(&settings, &definitions, survey, loss.as_ref()).map_err(Error::Setting)?);
        let seeds = initial.iter_mut().filter(|formula| formula.len() <= settings.max_length);
        seeds.for_each(|formula| prior.as_searched(formula));
        Ok(Self {
            input,
            survey,
            validation,
            settings,
            vocabulary,
            definitions,
            prior,
            fallback: None,
            initial,
            insists_on_initial,
            threads,
            loss,
        })
    }

    /// Whether the search is to find out if the noise grows with the value.
    pub(crate) fn chooses_loss(&self) -> bool {
        self.loss.is_none()
    }

    /// The user's loss, or else the one that the search has chosen.
    pub(crate) fn loss(&self, is_relative: bool) -> Loss {
        self.loss.clone().unwrap_or_else(|| if is_relative { LossKind::Relative } else { LossKind::Squared }.into())
    }
}

fn check_targets(loss: &Loss, survey: &Survey) -> Result<(), String> {
    let Interval { low, high } = survey.target;
    if let Some(objection) =
        [low, high].into_iter().chain(survey.has_zero_target.then_some(0.0)).find_map(|y| loss.objection(y))
    {
        return Err(objection.into());
    }
    // The search cannot rescale the target under a loss that it does not know, and computes in single precision.
    let (size, is_own) = (high.max(-low), matches!(loss.kind(), LossKind::Expression(_) | LossKind::Function(_)));
    match is_own && low < high {
        true if !(1e-15..=1e15).contains(&size) => Err(format!(
            "a loss of your own needs y to have a size from 1e-15 to 1e15, not {size:.0e}: change its unit"
        )),
        true if size > 1000.0 * (high - low) => {
            Err("a loss of your own needs y to vary by a thousandth of its size: subtract a constant from it".into())
        }
        _ => Ok(()),
    }
}
