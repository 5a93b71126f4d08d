mod common;

use common::{parse, random_rows, rng, sample};
use parsimon_numeric::fit::{Effort, Estimate, Fitter, Projection};
use parsimon_numeric::{Columns, Sample, constants};

const THOROUGH: Effort = Effort::new(100, 1e-12);

fn fitted(text: &str, sample: &Sample<f64>) -> (Vec<f64>, f64) {
    let mut formula = parse(text);
    let error = Fitter::default().fit(&mut formula, sample, THOROUGH).unwrap();
    (constants(&formula).map(|position| formula[position].value).collect(), error)
}

#[test]
fn inner_constants_and_weights_reach_the_truth() {
    let sample =
        sample(&random_rows(200, &mut rng(0)), |x| 3.0 * (-0.7 * x[0]).exp() - 2.0 * x[1] / (x[2] + 4.0) + 5.0);
    let (found, error) = fitted("0.0*exp(-0.1*x0) - x1*1.0/(x2 + 5.0) + 0.0", &sample);
    assert!(error < 1e-22);
    assert!(
        found.iter().zip([3.0, -0.7, 2.0, 4.0, 5.0]).all(|(found, truth)| (found - truth).abs() < 1e-9),
        "{found:?}"
    );
}

#[test]
fn redundant_constants_do_no_harm() {
    let sample = sample(&random_rows(50, &mut rng(1)), |x| 6.0 * x[0]);
    assert!(fitted("1.0*(2.0*x0) + 1.0*x0 + 1.0 + 2.0", &sample).1 < 1e-20);
}

#[test]
fn a_row_without_a_derivative_does_not_stop_the_fit() {
    let rows: Vec<_> = (0..20).map(|row| vec![f64::from(row)]).collect();
    let (found, _) = fitted("x0**1.0", &sample(&rows, |x| x[0].powf(0.3)));
    assert!((found[0] - 0.3).abs() < 1e-9);
}

#[test]
fn an_undefined_or_hopeless_formula_is_given_up() {
    let sample = sample::<f64>(&random_rows(50, &mut rng(2)), |x| x[1]);
    assert_eq!(Fitter::default().fit(&mut parse("1.0*log(x0)"), &sample, THOROUGH), None);
    assert_eq!(Fitter::default().fit(&mut parse("1.0*x0"), &sample, Effort { bar: 1.0, ..THOROUGH }), None);
}

#[test]
fn fixing_a_weight_costs_what_a_refit_without_it_does() {
    let sample = sample(&random_rows(60, &mut rng(3)), |x| (x[0] * x[1]).sin() + x[2]);
    let (mut fitter, mut estimate) = (Fitter::default(), Estimate::default());
    let error = fitter.fit(&mut parse("1.0*x0 + 1.0*x1 + 1.0*x2"), &sample, THOROUGH).unwrap();
    fitter.estimate(&mut estimate);
    let (refitted, larger) = fitted("1.0*x0 + 2*x1 + 1.0*x2", &sample);
    assert!((estimate.cost(1, 2.0) - (larger - error)).abs() < 1e-9);
    estimate.fix(1, 2.0);
    assert!((estimate.values()[0] - refitted[0]).abs() + (estimate.values()[2] - refitted[1]).abs() < 1e-9);
}

#[test]
fn a_candidates_gain_is_what_a_refit_with_it_gains() {
    let rows = random_rows(48, &mut rng(4));
    let sample = sample::<f64>(&rows, |x| (x[0] + x[1]).exp());
    let mut ones = Columns::new(1, rows.len());
    ones.set(0, std::iter::repeat(1.0));
    let mut projection = Projection::default();
    projection.reset(sample.target(), 1);
    projection.include(sample.input(0));
    let mut found = Vec::new();
    projection.try_each(ones.padded(0), (2, |index| sample.input(index + 1)), |_, candidate| found.push(candidate));
    for (candidate, text) in found.iter().zip(["1.0*x0 + 1.0*x1", "1.0*x0 + 1.0*x2"]) {
        let (weights, error) = fitted(text, &sample);
        assert!((candidate.gain - (fitted("1.0*x0", &sample).1 - error)).abs() < 1e-8);
        assert!((candidate.coefficient - weights[1]).abs() < 1e-9);
    }
    assert_eq!(found.len(), 2);
}
