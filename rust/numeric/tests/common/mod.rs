//! Random formulas and tables, shared by the tests.
#![allow(dead_code, reason = "each test file uses some of it")]

use parsimon_numeric::{Op, Real, Sample, Token, Write, infix};
use parsimon_tree::Tree;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

pub const COLUMNS: usize = 3;

pub fn rng(seed: u64) -> SmallRng {
    SmallRng::seed_from_u64(seed)
}

/// Reads a formula in x0, x1, ...
pub fn parse(text: &str) -> Tree {
    infix::parse(text, |name| name[1..].parse().map_err(|_| "no such column".into())).unwrap()
}

pub fn random_formula(depth: usize, ops: &[Op], rng: &mut SmallRng) -> Tree {
    fn grow(depth: usize, ops: &[Op], rng: &mut SmallRng, tree: &mut Tree) {
        if depth > 0 && rng.random_bool(0.85) {
            let op = *ops.choose(rng).unwrap();
            return tree.call(op, |tree| (0..op.arity()).for_each(|_| grow(depth - 1, ops, rng, tree)));
        }
        tree.leaf(match rng.random_range(0..10) {
            0..5 => Token::Variable(rng.random_range(0..COLUMNS)),
            5..8 => Token::Constant(rng.random_range(-2.0..2.0)),
            8 => Token::Literal(rng.random_range(-3..4).into()),
            _ => Token::Pi,
        });
    }
    let mut tree = Tree::default();
    grow(depth, ops, rng, &mut tree);
    tree
}

pub fn random_rows(count: usize, rng: &mut SmallRng) -> Vec<Vec<f64>> {
    (0..count).map(|_| (0..COLUMNS).map(|_| rng.random_range(-2.0..2.0)).collect()).collect()
}

pub fn sample<T: Real>(rows: &[Vec<f64>], target: impl Fn(&[f64]) -> f64) -> Sample<T> {
    let mut sample = Sample::new(rows[0].len(), rows.len());
    (0..rows[0].len()).for_each(|column| sample.set_input(column, rows.iter().map(|row| row[column])));
    sample.set_target(rows.iter().map(|row| target(row)));
    sample
}
