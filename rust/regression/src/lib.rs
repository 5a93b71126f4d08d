//! Symbolic regression: from a table to a Pareto front of finished formulas.
//!
//! [`Search`] is the way in. It prepares the [`table`], runs the evolutionary loop on the [`problem`] through the
//! stages of the [`schedule`], and [`finish`]es a copy of the best formulas whenever a front is asked for.

mod algebra;
mod archive;
mod baseline;
mod description;
mod error;
mod exact;
mod finish;
mod guided;
mod noise;
mod problem;
mod recipe;
mod safety;
mod schedule;
mod search;
mod settings;
mod snap;
mod state;
mod table;

pub use error::Error;
pub use finish::{Front, Member};
pub use search::{Budget, Search};
pub use settings::{Guided, Loss, Method, Settings, Textbook};
pub use state::{Record, State};
pub use table::Input;
