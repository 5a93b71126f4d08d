mod common;

use common::{random_formula, random_rows, rng, sample};
use parsimon_numeric::oracle::evaluate;
use parsimon_numeric::{Machine, Op, Token, constants};

#[test]
fn derivatives_agree_with_finite_differences() {
    let (mut rng, mut machine) = (rng(0), Machine::<f64>::default());
    let rows = random_rows(20, &mut rng);
    let sample = sample(&rows, |_| 0.0);
    let mut checked = vec![0; Op::ALL.len()];
    for _ in 0..4000 {
        let formula = random_formula(3, Op::ALL, &mut rng);
        machine.differentiate(&formula, &sample, None);
        let slopes = machine.run(&sample, 0..rows.len());
        for (constant, position) in constants(&formula).enumerate() {
            for (row, &slope) in rows.iter().zip(&slopes[constant]) {
                let at = |shift: f64| {
                    let mut moved = formula.clone();
                    moved[position].value += shift;
                    evaluate(&moved, row)
                };
                let difference = |step: f64| (at(step) - at(-step)) / (2.0 * step);
                let (coarse, fine) = (difference(1e-5), difference(1e-6));
                // Differences are a reference only where they have settled and rounding does not swamp them.
                let is_settled = (coarse - fine).abs() < 1e-6 * fine.abs() && at(0.0).abs() < 1e3 * fine.abs();
                if is_settled && slope.is_finite() {
                    assert!((slope - fine).abs() < 1e-5 * fine.abs(), "{slope} against {fine} in {formula:?}");
                    for above in parsimon_tree::ancestors(&formula, position) {
                        let Token::Call(op) = Token::of(&formula[above]) else { unreachable!() };
                        checked[op.number()] += 1;
                    }
                }
            }
        }
    }
    assert!(Op::ALL.iter().all(|&op| op == Op::Step || checked[op.number()] > 500), "{checked:?}");
}

#[test]
fn a_probe_gives_a_nodes_value_and_the_derivative_by_it() {
    let rows = random_rows(20, &mut rng(1));
    let (formula, mut machine) = (common::parse("x0*sin(x1 + x2)"), Machine::<f64>::default());
    let sample = sample(&rows, |_| 0.0);
    machine.differentiate(&formula, &sample, Some(3));
    let outputs = machine.run(&sample, 0..rows.len());
    for (index, row) in rows.iter().enumerate() {
        assert!((outputs[1][index] - row[0] * (row[1] + row[2]).cos()).abs() < 1e-14);
        assert_eq!(outputs[2][index], row[1] + row[2]);
    }
}
