//! Checking the formulas that the user seeds a search with.

use parsimon_numeric::Machine;
use parsimon_tree::Tree;

use crate::algebra::Algebra;
use crate::problem::Regression;
use crate::table::{Data, Scaling, Table};
use crate::{Error, Job};

/// `reference` is the table's largest sample.
pub fn check(job: &Job, table: &Table, problem: &Regression, reference: &Data<f32>) -> Result<(), Error> {
    for (index, formula) in job.initial.iter().enumerate() {
        let refuse = |fault| Err(Error::Setting(format!("initial formula {index} {fault}")));
        let is_finite = |tree: &Tree| Machine::default().error(tree, &reference.sample).is_finite();
        let mut normal = table.convert(formula, Scaling::Search);
        if formula.len() > job.settings.max_length {
            return refuse(format!("has {} nodes, which is more than max_length", formula.len()));
        }
        // The normal form folds in the scales, which may each be too large for single precision.
        let (was_finite, is_normal) =
            (is_finite(&normal), problem.normalise(&mut normal, &mut Algebra::default()).is_some());
        if !(was_finite || is_normal && is_finite(&normal)) {
            return refuse("is not finite on every row".into());
        } else if let Some(conflict) = conflict(job, table, formula) {
            return refuse(conflict);
        } else if is_normal && !problem.can_build(&normal) {
            return refuse("uses an operator that is not among `operators`".into());
        }
    }
    Ok(())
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
