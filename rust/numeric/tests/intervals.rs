mod common;

use common::{COLUMNS, parse, random_formula, rng};
use parsimon_numeric::oracle::evaluate;
use parsimon_numeric::{Bounds, Interval, Op};
use rand::RngExt;

#[test]
fn a_finite_interval_holds_every_value_in_the_box() {
    let (mut rng, mut bounds, mut finite) = (rng(0), Bounds::default(), 0);
    for _ in 0..5000 {
        let formula = random_formula(3, Op::ALL, &mut rng);
        let ranges = [(); COLUMNS].map(|()| Interval::hull([rng.random_range(-2.0..4.0), rng.random_range(-2.0..4.0)]));
        let reach = bounds.measure(&formula, &ranges)[0];
        if reach.is_finite() {
            finite += 1;
            for _ in 0..50 {
                let value = evaluate(&formula, &ranges.map(|range| rng.random_range(range.low..=range.high)));
                let slack = 1e-9 * (1.0 + value.abs());
                assert!(
                    reach.low - slack <= value && value <= reach.high + slack,
                    "{value} outside {reach:?}: {formula:?}"
                );
            }
        }
    }
    assert!(finite > 2000);
}

#[test]
fn a_pole_shows_even_under_a_bounded_function() {
    let is_bounded =
        |text, low, high| Bounds::default().measure(&parse(text), &[Interval { low, high }])[0].is_finite();
    assert!(!is_bounded("tanh(1/x0)", -1.0, 1.0) && is_bounded("tanh(1/x0)", 0.1, 1.0));
    assert!(!is_bounded("tan(x0)", 1.0, 2.0) && is_bounded("tan(x0)", 2.0, 4.0));
    assert!(is_bounded("1/(x0**2 + 0.1)", -1.0, 1.0));
}
