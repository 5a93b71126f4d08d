//! Between generations: looks for Ctrl-C, and tells a display how the search is going.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use parsimon_regression::Search;
use pyo3::prelude::*;

use crate::expression::Expression;

/// How often the search takes the GIL to look for Ctrl-C.
const POLL: Duration = Duration::from_millis(40);
/// How often the display is told. A search that ends sooner shows nothing.
const REFRESH: Duration = Duration::from_millis(250);
/// The search runs this many times as long as finishing the front took before the front is finished again.
const PATIENCE: u32 = 15;

/// Calls the display with the generations, evaluations and share of the default work of this run,
/// and now and then with the front.
pub struct Observer<'a> {
    display: Option<&'a Py<PyAny>>,
    deadline: Option<Instant>,
    /// The generations and evaluations of the run that this one continues.
    before: (usize, u64),
    polled: Instant,
    shown: Instant,
    next_front: Instant,
    front_cost: Duration,
}

fn counts(search: &Search) -> (usize, u64) {
    let history = &search.state().history;
    (history.len(), history.last().map_or(0, |record| record.evaluations))
}

impl<'a> Observer<'a> {
    pub fn new(display: Option<&'a Py<PyAny>>, search: &Search, rows: usize, deadline: Option<Instant>) -> Self {
        // A cautious guess, until it has been measured.
        let front_cost = Duration::from_millis(50) + Duration::from_nanos(500 * rows as u64);
        let now = Instant::now();
        Self { display, deadline, before: counts(search), polled: now, shown: now, next_front: now, front_cost }
    }

    pub fn observe(&mut self, search: &mut Search) -> ControlFlow<PyErr> {
        self.attend(search).map_or_else(ControlFlow::Break, ControlFlow::Continue)
    }

    fn attend(&mut self, search: &mut Search) -> PyResult<()> {
        if self.polled.elapsed() >= POLL {
            self.polled = Instant::now();
            Python::attach(|py| py.check_signals())?;
        }
        let Some(display) = self.display.filter(|_| self.shown.elapsed() >= REFRESH) else { return Ok(()) };
        let now = Instant::now();
        let is_due = now >= self.next_front && self.deadline.is_none_or(|end| now + 3 * self.front_cost < end);
        let front = is_due.then(|| {
            let front = search.front();
            self.front_cost = now.elapsed();
            self.next_front = now + PATIENCE * self.front_cost;
            let members = front.members.into_iter().map(|member| (Expression::from(member.tree), member.loss));
            (members.collect::<Vec<_>>(), front.chosen, crate::search::loss_name(front.loss))
        });
        let (generations, evaluations) = counts(search);
        let report = (generations - self.before.0, evaluations - self.before.1, search.work_done(), front);
        self.shown = Instant::now();
        Python::attach(|py| display.call1(py, report).map(drop))
    }
}
