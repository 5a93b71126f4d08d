//! A first formula that meets the prior knowledge, so that a run has a model however soon it is stopped.

use parsimon_evolve::Poll;
use parsimon_numeric::Token;
use parsimon_tree::Tree;

use crate::{Error, Job, Search, Settings};

/// How long a search may go without one, before the knowledge is taken to rule out every formula that fits.
const GENERATIONS: usize = 60;
/// The same, if no child at all has met it.
const BARREN_GENERATIONS: usize = 15;
const PROMPT_GENERATIONS: usize = 5;

/// In the user's units. `None` if a constant will do.
pub fn find(job: &Job, stop: Poll) -> Result<Option<Tree>, Error> {
    if job.prior.template.is_none() && job.prior.broken_by(&[Token::Constant(1.0).node()]).is_none() {
        return Ok(None);
    }
    let Settings { method, population_size, .. } = Settings::default();
    let mut trial = job.clone();
    (trial.settings.method, trial.settings.population_size) = (method, population_size);
    (trial.validation, trial.threads) = (None, 1);
    let mut search = Search::new(&trial, 0)?;
    for generation in 0..GENERATIONS {
        if let Some(formula) = search.shortest_finished() {
            return Ok(Some(formula));
        } else if generation == BARREN_GENERATIONS && search.island.run.population.is_empty() {
            break;
        }
        // Most knowledge is met within the first few, and a run that is stopped should have a model if it can.
        search.step(&mut || generation >= PROMPT_GENERATIONS && stop()).map_err(|_| Error::Stopped)?;
    }
    Err(Error::Setting(format!(
        "no formula was found that is finite on every row and meets {} with these operators and max_length; \
         loosen one of them, or give such a formula in initial_formulas",
        job.settings.knowledge.parameters().join(" and ")
    )))
}
