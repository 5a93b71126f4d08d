//! Any bytes, bare or behind a valid checksum, are refused, or are a regression that can be continued and finished.

#![no_main]

use ndarray::{Array1, Array2};
use parsimon_fuzz::is_small;
use parsimon_numeric::batch::{Input, Matrix};
use parsimon_regression::{Budget, FORMAT, Front, Host, Job, Progress, Request, Settings, Start, State, Survey, run};

struct Idle;

impl Host for Idle {
    fn must_stop(&mut self) -> bool {
        false
    }

    fn show(&mut self, _: Progress, _: &mut dyn FnMut() -> Option<Front>) {}

    fn keep(&mut self, _: &dyn Fn() -> State) {}

    fn dispatch(&mut self, _: &dyn Fn() -> Vec<Vec<u8>>) -> Option<Vec<Vec<u8>>> {
        None
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = State::from_bytes(bytes);
    let sealed = FORMAT.seal(bytes);
    let (Ok(state), Ok(settings)) = (State::from_bytes(&sealed), FORMAT.decode_start::<Settings>(&sealed)) else {
        return;
    };
    if !serde_json::to_value(&settings).is_ok_and(|settings| is_small(&settings)) {
        return;
    }
    // As in seeds.py.
    let x = Array2::from_shape_fn((12, 2), |(row, column)| [1.0 + (row % 5) as f64, row as f64 - 4.0][column]);
    let y = Array1::from_shape_fn(12, |row| (1 + row * row % 11) as f64);
    let input = Input { x: Matrix::Double(x.view()), y: y.view(), weights: None };
    let survey = Survey::new(input).unwrap();
    let Ok(job) = Job::new(Request::new(input, &survey, settings)) else { return };
    let budget = Budget { generations: Some(1), ..Budget::default() };
    if let Ok(outcome) = run(&job, Start::Stored(vec![state], None), budget, &mut Idle) {
        assert!(!outcome.front.members.is_empty());
    }
});
