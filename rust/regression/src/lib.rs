//! Symbolic regression: from a table to a Pareto front of finished formulas.
//!
//! [`run()`] is the way in. It takes a [`Job`] to its [`Budget`], as one [`Search`] or as several on islands. A search
//! samples the [`table`], runs the evolutionary loop on the [`problem`] with the [`guided`] operators, and [`finish`]es
//! a copy of the best formulas whenever a front is asked for.

mod algebra;
mod error;
mod evidence;
mod finish;
mod guided;
mod job;
mod knowledge;
mod library;
mod problem;
mod run;
mod search;
mod settings;
mod survey;
mod table;

pub use error::Error;
pub use finish::{Front, Member, Pace};
pub use job::{Job, Request};
pub use knowledge::Parameter;
pub use run::islands::run_leg;
pub use run::state::{FORMAT, State};
pub use run::{Host, Outcome, Progress, Start, run};
pub use search::Search;
pub use search::budget::Budget;
pub use search::island::Record;
pub use settings::{Guided, Knowledge, Method, Settings, Textbook, UnitTable};
pub use survey::Survey;
