//! Checking the formulas that a search is seeded with.

use parsimon_numeric::Machine;
use parsimon_tree::Tree;

use crate::algebra::Algebra;
use crate::problem::Regression;
use crate::table::{Data, Scaling, Table};
use crate::{Error, Job};

/// The seeds, in the search's units. One that does not suit the job is an error, if the job insists on them.
pub fn seeds(job: &Job, table: &Table, problem: &Regression) -> Result<Vec<Tree>, Error> {
    if job.initial.is_empty() {
        return Ok(Vec::new());
    }
    let (data, mut seeds) = (table.data_for(&job.initial, table.rows(), &job.loss(false), Scaling::User), Vec::new());
    for (index, formula) in job.initial.iter().enumerate() {
        match fault(job, table, problem, &data, formula) {
            None => seeds.push(table.convert(formula, Scaling::Search)),
            Some(fault) if job.insists_on_initial => {
                return Err(Error::Setting(format!("initial formula {index} {fault}")));
            }
            Some(_) => (),
        }
    }
    Ok(seeds)
}

fn fault(job: &Job, table: &Table, problem: &Regression, data: &Data<f64>, formula: &Tree) -> Option<String> {
    if formula.len() > job.settings.max_length {
        return Some(format!("has {} nodes, which is more than max_length", formula.len()));
    } else if !Machine::default().error(formula, &data.sample).is_finite() {
        return Some("is not finite on every row".into());
    }
    let mut normal = table.convert(formula, Scaling::Search);
    let is_foreign = problem.normalise(&mut normal, &mut Algebra::default()).is_some() && !problem.can_build(&normal);
    conflict(job, table, formula)
        .or_else(|| is_foreign.then(|| "uses an operator that is not among `operators`".into()))
}

/// How a formula, as it is written, goes against the knowledge that the user has given.
fn conflict(job: &Job, table: &Table, formula: &Tree) -> Option<String> {
    let (prior, shape) = (&job.prior, table.shape(Scaling::User, job.vocabulary, job.settings.max_length));
    if job.settings.knowledge.parameters().is_empty() {
        None
    } else if prior.template.as_ref().is_some_and(|template| !template.is_filled_by(formula, |_| true)) {
        Some("does not fill the template".into())
    } else if let Some(parameter) = prior.broken_by(formula) {
        Some(format!("breaks {parameter}"))
    } else if prior.has_too_many_constants(formula) {
        Some("breaks max_constants".into())
    } else {
        let is_proved = shape.impose(formula, &mut Algebra::default()).is_some();
        (!is_proved).then(|| "cannot be shown to meet `monotonic` and `bounds`".into())
    }
}
