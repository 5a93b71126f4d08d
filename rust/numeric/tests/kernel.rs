//! Every kernel, in both precisions and at every instruction set that this processor has, against the scalar oracle.

mod common;

use common::{parse, random_formula, random_rows, rng, sample};
use parsimon_numeric::kernel::{add_gram, available_levels, force_level};
use parsimon_numeric::oracle::evaluate;
use parsimon_numeric::{Columns, Machine, Op, Real, Token, Write};
use parsimon_tree::Tree;
use rand::RngExt;

#[rustfmt::skip]
const SPECIAL: [f64; 25] = [
    0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -2.0, 3.0, -3.0, 0.1, 1e-5, 1e-30, 1e-42, 1e-310, 88.0, -104.0, 710.0, 12345.678,
    -3e9, 1e30, 1e300, f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
];

fn agrees<T: Real>(computed: T, exact: f64, ulps: f64) -> bool {
    let (computed, exact): (f64, f64) = (computed.into(), T::of(exact).into());
    let smallest_normal = if T::EPSILON > 1e-10 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    computed == exact
        || computed.is_nan() && exact.is_nan()
        || exact.is_finite() && (computed - exact).abs() <= ulps * T::EPSILON * exact.abs().max(smallest_normal)
}

fn operators_match_the_oracle<T: Real>() {
    let (mut rng, mut machine) = (rng(0), Machine::<T>::default());
    let special = SPECIAL.iter().flat_map(|&a| SPECIAL.map(|b| vec![a, b]));
    // Special values fill whole vectors, and also stand alone in each lane among ordinary ones.
    let lonely =
        SPECIAL.iter().flat_map(|&a| (0..17 * 16).map(move |row| vec![if row % 17 == 0 { a } else { 0.7 }, 1.3]));
    let ordinary: Vec<_> = (0..3000).map(|_| vec![rng.random_range(-9.0..9.0), rng.random_range(-4.0..4.0)]).collect();
    let round = |row: Vec<f64>| row.into_iter().map(|value| T::of(value).into()).collect();
    let rows: Vec<Vec<f64>> = special.chain(lonely).chain(ordinary).map(round).collect();
    let sample = sample(&rows, |_| 0.0);
    for &op in Op::ALL {
        let mut formula = Tree::default();
        formula.call(op, |formula| (0..op.arity()).for_each(|column| formula.leaf(Token::Variable(column))));
        for (row, &computed) in rows.iter().zip(machine.values(&formula, &sample)) {
            let exact = evaluate(&formula, row);
            let ulps = if op == Op::Pow && exact.abs() > 0.0 { 4.0 + 3.0 * exact.abs().ln().abs() } else { 4.0 };
            // The square inside the analytic quotient overflows sooner in `f32` than in the oracle.
            let overflows = op == Op::Aq && row[1].abs() > 1e19 && T::EPSILON > 1e-10;
            assert!(overflows || agrees(computed, exact, ulps), "{op:?} of {row:?} gave {computed}, not {exact}");
        }
    }
}

fn formulas_match_the_oracle_on_any_number_of_rows() {
    let (mut rng, mut machine) = (rng(1), Machine::<f64>::default());
    let exact_ops =
        [Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Neg, Op::Square, Op::Sqrt, Op::Abs, Op::Min, Op::Max, Op::Step];
    for count in [1, 15, 16, 17, 255, 256, 257, 1025, 2500] {
        let rows = random_rows(count, &mut rng);
        let sample = sample(&rows, |row| row[0]);
        for _ in 0..40 {
            let formula = random_formula(5, &exact_ops, &mut rng);
            let exact: Vec<f64> = rows.iter().map(|row| evaluate(&formula, row)).collect();
            assert!(machine.values(&formula, &sample).iter().zip(&exact).all(|(&a, &b)| agrees(a, b, 0.0)));
            let error = rows.iter().zip(&exact).map(|(row, value)| (row[0] - value).powi(2)).sum();
            assert!(agrees(machine.error(&formula, &sample), error, 1e3));
        }
    }
}

fn whole_powers_match_pow() {
    let rows = random_rows(100, &mut rng(2));
    for exponent in -17..=17 {
        let formula = parse(&format!("x0**({exponent})"));
        let values = Machine::<f64>::default().values(&formula, &sample(&rows, |_| 0.0)).to_vec();
        assert!(rows.iter().zip(values).all(|(row, value)| agrees(value, row[0].powi(exponent), 16.0)));
    }
}

fn gram_matrices_match_plain_sums<T: Real>() {
    let mut rng = rng(3);
    for (count, rows) in [(1, 1), (3, 17), (4, 64), (9, 100)] {
        let mut columns = Columns::<T>::new(count, rows);
        (0..count).for_each(|column| columns.set(column, (0..rows).map(|_| T::of(rng.random_range(-9..9).into()))));
        let mut gram = vec![0.0; count * count];
        add_gram(count, |column| columns.padded(column), &mut gram);
        for (index, sum) in gram.into_iter().enumerate() {
            let pairs = columns[index / count].iter().zip(&columns[index % count]);
            assert_eq!(sum, pairs.map(|(&a, &b)| (a * b).into()).sum::<f64>());
        }
    }
}

/// One test, since the level is set for the whole process.
#[test]
fn every_level_matches_the_oracle() {
    assert!(force_level("abacus").is_err());
    for level in available_levels() {
        println!("at level {level}");
        force_level(level).unwrap();
        operators_match_the_oracle::<f32>();
        operators_match_the_oracle::<f64>();
        formulas_match_the_oracle_on_any_number_of_rows();
        whole_powers_match_pow();
        gram_matrices_match_plain_sums::<f32>();
        gram_matrices_match_plain_sums::<f64>();
    }
}
