//! Why a search cannot start, or go on.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Setting(String),
    #[error("{0}")]
    Table(String),
    #[error("the stored run cannot be continued: {0}")]
    State(String),
    #[error("the run was stopped before it had a formula that meets the prior knowledge")]
    Stopped,
    #[error("cannot start the threads: {0}")]
    Threads(#[from] parsimon_evolve::ThreadError),
}
