//! Symbolic regression: from a table to a Pareto front of finished formulas.
//!
//! [`run`] is the way in. It takes a [`Job`] to its [`Budget`], as one [`Search`] or as several on [`islands`]. A search
//! samples the [`table`], runs the evolutionary loop on the [`problem`] through the stages of the [`schedule`], and
//! [`finish`]es a copy of the best formulas whenever a front is asked for.

mod algebra;
mod archive;
mod baseline;
mod budget;
mod description;
mod driver;
mod error;
mod exact;
mod fallback;
mod finish;
mod guided;
mod initial;
mod islands;
mod job;
mod knowledge;
mod likelihood;
mod noise;
mod problem;
mod recipe;
mod safety;
mod schedule;
mod scoring;
mod search;
mod settings;
mod snap;
mod state;
mod table;
mod validation;

pub use budget::Budget;
pub use driver::{Host, Outcome, Progress, Start, run};
pub use error::Error;
pub use finish::{Front, Member, Pace};
pub use islands::run_leg;
pub use job::{Job, Request};
pub use knowledge::{Knowledge, UnitTable};
pub use search::Search;
pub use settings::{Guided, Method, Settings, Textbook};
pub use state::{FORMAT, Record, State};
pub use table::Survey;
