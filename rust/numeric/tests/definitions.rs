mod common;

use common::{random_formula, random_rows, rng, sample};
use parsimon_numeric::{Definitions, Machine, Op, Token, constants};
use parsimon_tree::{Node, Tree};

fn definitions() -> (Definitions, Vec<Op>) {
    let mut definitions = Definitions::default();
    let texts = ["gauss(x) = exp(-0.5*x**2)", "swish(x) = x/(1 + exp(-x))", "mix(a, b) = gauss(a - b)*b + a**3"];
    let own = texts.map(|text| definitions.define(text).unwrap());
    (definitions, own.into_iter().chain([Op::Add, Op::Mul, Op::Sin]).collect())
}

#[test]
fn a_call_has_the_values_and_derivatives_of_its_body() {
    let (mut rng, (definitions, ops)) = (rng(0), definitions());
    let rows = random_rows(16, &mut rng);
    let mut sample = sample::<f64>(&rows, |_| 0.0);
    sample.definitions = definitions.clone();
    let (mut machine, mut checked) = (Machine::default(), 0);
    let is_near = |a: f64, b: f64| (a - b).abs() <= 1e-9 * (1.0 + b.abs());
    for _ in 0..500 {
        let formula = random_formula(3, &ops, &mut rng);
        let spelled = definitions.spell_out(&formula);
        let values = machine.values(&formula, &sample).to_vec();
        assert!(values.iter().zip(machine.values(&spelled, &sample)).all(|(&a, &b)| is_near(a, b)));

        // Spelling out repeats a constant, and the slopes by its copies add up.
        let mut slopes = |formula: &[Node], value: f64| {
            machine.differentiate(formula, &sample, None);
            let outputs = machine.run(&sample, 0..rows.len());
            let copies = constants(formula).enumerate().filter(|&(_, place)| formula[place].value == value);
            copies.map(|(constant, _)| outputs[constant][0]).sum::<f64>()
        };
        for value in constants(&formula).map(|place| formula[place].value) {
            let (compact, long) = (slopes(&formula, value), slopes(&spelled, value));
            assert!(!long.is_finite() || is_near(compact, long), "{compact} against {long} in {formula:?}");
            checked += usize::from(long.is_finite());
        }
    }
    assert!(checked > 200);
}

#[test]
fn abbreviating_undoes_spelling_out() {
    let (mut rng, (definitions, ops)) = (rng(1), definitions());
    for _ in 0..500 {
        let formula = random_formula(3, &ops, &mut rng);
        let spelled = Tree::from(&*definitions.spell_out(&formula));
        let short = definitions.abbreviate(&spelled);
        assert_eq!(&*definitions.spell_out(&short), &spelled[..]);
        assert!(short.len() <= formula.len() && short.iter().all(|node| Token::of(node) != Token::Call(Op::Exp)));
    }
}
