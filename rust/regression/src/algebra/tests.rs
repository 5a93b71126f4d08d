use parsimon_evolve::init::Sprouts;
use parsimon_evolve::{Limits, stream};
use parsimon_numeric::oracle::{evaluate, fold};
use parsimon_numeric::{Interval, Op, Token, Vocabulary, infix, is_formula};
use parsimon_tree::Tree;
use rand::RngExt;

use super::{Algebra, Part, Style};

/// x0 and x1 are positive, and x2 is not.
const RANGES: [Interval; 3] =
    [Interval { low: 0.5, high: 2.0 }, Interval { low: 0.1, high: 3.0 }, Interval { low: -2.0, high: 2.0 }];

fn everything() -> Vocabulary {
    Op::ALL.iter().copied().collect()
}

fn written(algebra: &mut Algebra, value: Part, style: Style) -> Tree {
    let mut tree = Tree::default();
    algebra.write(value, style, &mut tree);
    tree
}

fn text(tree: &Tree) -> String {
    infix::print(tree, |column| format!("x{column}"))
}

fn rewritten(formula: &str, rewrite: impl FnOnce(&mut Algebra, Part) -> Option<Part>) -> String {
    let (tree, mut algebra) =
        (infix::parse(formula, |name| Ok(name[1..].parse().unwrap())).unwrap(), Algebra::default());
    let value = algebra.read(&tree, everything(), Default::default(), &RANGES);
    let value = rewrite(&mut algebra, value).unwrap();
    text(&written(&mut algebra, value, Style::Exact))
}

#[test]
fn formulas_come_out_as_a_textbook_would_print_them() {
    for (formula, normal) in [
        ("x1*x0*1.0 + 0.0", "x0*x1"),
        ("x0 + x0 - x1 + x1", "2*x0"),
        ("x0*x0*x1/x0", "x0*x1"),
        ("1.3*(2.0*x0 + 1.4)*x1", "2.6*x1*(x0 + 0.7)"),
        ("0.5*x0*x1*x1", "x0*x1**2/2"),
        ("x0/x1/x1/pi/4", "x0/(4*pi*x1**2)"),
        ("sqrt(x0)/sqrt(x1)", "sqrt(x0/x1)"),
        ("sqrt(x2*x2)", "sqrt(x2**2)"),
        ("-x0/(x1 - 1)", "x0/(1 - x1)"),
        ("exp(x0)*exp(x1)/exp(x0)", "exp(x1)"),
        ("exp(1.5*log(x0))", "x0**(3/2)"),
        ("sin(pi/2 - x0)", "cos(x0)"),
        ("0.7*x0 - 0.7*x1", "0.7*(x0 - x1)"),
        ("max(x0, -1)", "x0"),
    ] {
        assert_eq!(rewritten(formula, |_, value| Some(value)), normal, "for {formula}");
    }
    assert_eq!(rewritten("x0*x1 + x0*x2", |algebra, sum| algebra.factor(sum, |_| 0)), "x0*(x1 + x2)");
    assert_eq!(
        rewritten("x1/sqrt(x1**2 - x0**2)", |algebra, product| algebra.expand(product, |_| 0)),
        "1/sqrt(1 - (x0/x1)**2)"
    );
}

#[test]
fn every_rewrite_keeps_the_value_wherever_the_formula_is_defined() {
    let (grammar, mut algebra, mut compared) = (everything().grammar(&[0, 1, 2], 3), Algebra::default(), 0);
    for seed in 0..20_000 {
        let (mut rng, mut tree) = (stream(&[seed]), Tree::default());
        Sprouts::default().grow(&grammar, 0, Limits { length: 3 + seed as usize % 14, depth: 99 }, &mut rng, &mut tree);
        let value = algebra.read(&tree, everything(), Default::default(), &RANGES);
        let mut pick = |count: usize| rng.random_range(0..count.max(1));
        let regrouped = algebra.factor(value, &mut pick).or_else(|| algebra.expand(value, &mut pick)).unwrap_or(value);
        let row = RANGES.map(|range| rng.random_range(range.low..range.high));

        // Rounding is harmless unless some node is extreme, or the value jumps nearby.
        let mut values = Vec::new();
        let leaf =
            |token: Token| if let Token::Variable(column) = token { row[column] } else { token.number().unwrap() };
        let exact = fold(&tree, &mut values, leaf, Op::scalar);
        let is_steady = (evaluate(&tree, &row.map(|x| x * (1.0 + 1e-9))) - exact).abs() < 1e-5;
        let is_at_an_edge = |value: &f64| value.abs() < 1e-6 || (value.abs() - 1.0).abs() < 1e-6;
        if is_steady && values.iter().all(|value| value.abs() < 1e4 && !is_at_an_edge(value)) {
            for (value, style) in
                [(value, Style::Bare), (value, Style::Weighted), (value, Style::Exact), (regrouped, Style::Bare)]
            {
                let normal = written(&mut algebra, value, style);
                let is_equal = (evaluate(&normal, &row) - exact).abs() < 1e-7 * (1.0 + exact.abs());
                assert!(is_formula(&normal) && is_equal, "{} became {} at {row:?}", text(&tree), text(&normal));
                compared += 1;
            }
        }
    }
    assert!(compared > 20_000);
}
