//! A table and settings that have been checked against each other. Nothing here changes as a run goes.

use std::sync::Arc;

use parsimon_numeric::batch::Input;
use parsimon_numeric::{Definitions, Loss, LossFunction, LossKind, Vocabulary};
use parsimon_tree::{Tree, mix};

use crate::knowledge::Prior;
use crate::table::Survey;
use crate::{Error, Settings, fallback};

/// What a caller asks for. The values must be finite, and the weights not negative.
pub struct Request<'a> {
    pub input: Input<'a>,
    /// Of `input`. A caller that makes many jobs of one table keeps it.
    pub survey: &'a Survey,
    /// Held-out rows, with the same columns.
    pub validation: Option<Input<'a>>,
    pub settings: Settings,
    /// The loss, if `settings` only name it.
    pub function: Option<LossFunction>,
    /// Formulas to start from, in the user's units. They read only columns that the table has.
    pub initial: Vec<Tree>,
    pub threads: usize,
}

impl<'a> Request<'a> {
    /// For one thread, with nothing optional.
    pub fn new(input: Input<'a>, survey: &'a Survey, settings: Settings) -> Self {
        Self { input, survey, validation: None, settings, function: None, initial: Vec::new(), threads: 1 }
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
    /// A formula that meets the knowledge, in the user's units, if no constant does.
    pub(crate) fallback: Option<Tree>,
    pub(crate) initial: Vec<Tree>,
    pub(crate) threads: usize,
    /// Tells these data from others.
    pub(crate) fingerprint: u64,
    loss: Option<Loss>,
}

impl<'a> Job<'a> {
    pub fn new(request: Request<'a>) -> Result<Self, Error> {
        let Request { input, survey, validation, settings, function, mut initial, threads } = request;
        settings.validate()?;
        let (vocabulary, definitions) = settings.vocabulary(&initial)?;
        initial.iter_mut().for_each(|formula| *formula = definitions.abbreviate(formula));
        let loss = match function {
            Some(function) => Some(LossKind::Function(function).into()),
            None => settings.loss.as_deref().map(Loss::parse).transpose().map_err(Error::Setting)?,
        };
        let held_out = validation.map(Survey::new).transpose()?;
        for survey in held_out.iter().chain([survey]) {
            let targets =
                [survey.target.low, survey.target.high].into_iter().chain(survey.has_zero_target.then_some(0.0));
            if let Some(objection) = targets.filter_map(|y| loss.as_ref()?.objection(y)).next() {
                return Err(Error::Table(objection.into()));
            }
        }
        let fingerprint = mix(survey.fingerprint, held_out.as_ref().map_or(0, |survey| survey.fingerprint));
        let has_zero_target = held_out.iter().chain([survey]).any(|survey| survey.has_zero_target);
        // Relative error is not defined at zero, so there is then nothing to choose.
        let loss = loss.or_else(|| has_zero_target.then(Loss::default));
        let prior = Arc::new(Prior::new(&settings, &definitions, survey, loss.as_ref()).map_err(Error::Setting)?);
        let seeds = initial.iter_mut().filter(|formula| formula.len() <= settings.max_length);
        seeds.for_each(|formula| prior.fix_numbers(formula));
        let job = Self {
            input,
            survey,
            validation,
            settings,
            vocabulary,
            definitions,
            prior,
            fallback: None,
            initial,
            threads,
            fingerprint,
            loss,
        };
        Ok(Self { fallback: fallback::find(&job)?, ..job })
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
