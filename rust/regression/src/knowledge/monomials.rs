//! Products of powers of the columns that have a given dimension (Buckingham 1914).
//!
//! The sparse ones are what laws are made of, and each of those uses only columns whose dimensions are independent.
//! So several such bases are kept, and a dimension is solved for in each.

use parsimon_evolve::{Rng, stream};
use parsimon_numeric::{Dimension, Interval, Op, Token, Write};
use parsimon_tree::Tree;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::dimensions::{Dimensions, as_fraction};

const BASES: usize = 64;
/// The most columns that groups are formed for, and the most groups that are kept.
const GROUPS: usize = 48;

/// Columns with their exponents, in the order of the columns.
type Powers = Vec<(usize, f64)>;

pub struct Monomials {
    bases: Vec<Basis>,
    /// In the user's units.
    ranges: Vec<Interval>,
    /// Dimensionless products of several columns, simplest first.
    pub groups: Vec<Tree>,
    /// Those with the target's dimension, simplest first.
    pub targets: Vec<Tree>,
    /// Of two columns with the same dimension.
    pub differences: Vec<Tree>,
}

/// Columns whose dimensions are independent and span all the others, in row echelon form.
#[derive(Default)]
struct Basis {
    columns: Vec<usize>,
    /// A pivot, a dimension that is 1 there and 0 at earlier pivots, and the exponents of the columns that make it.
    rows: Vec<(usize, Dimension, Dimension)>,
}

impl Basis {
    fn new(order: &[usize], dimensions: &Dimensions) -> Self {
        let mut basis = Self::default();
        for &column in order {
            let (rest, taken) = basis.reduce(dimensions.columns[column]);
            if let Some(pivot) = rest.0.iter().position(|exponent| exponent.abs() > 1e-9) {
                let mut exponents = taken * -1.0;
                exponents.0[basis.columns.len()] = 1.0;
                basis.rows.push((pivot, rest * rest.0[pivot].recip(), exponents * rest.0[pivot].recip()));
                basis.columns.push(column);
            }
        }
        basis
    }

    /// What is left of `dimension` after dividing by powers of the columns, and their exponents.
    fn reduce(&self, dimension: Dimension) -> (Dimension, Dimension) {
        self.rows.iter().fold((dimension, Dimension::NONE), |(rest, taken), &(pivot, row, exponents)| {
            (rest - row * rest.0[pivot], taken + exponents * rest.0[pivot])
        })
    }

    fn solve(&self, dimension: Dimension) -> Option<Powers> {
        let (rest, exponents) = self.reduce(dimension);
        let powers = self.columns.iter().zip(exponents.0).map(|(&column, power)| Some((column, as_fraction(power)?)));
        let mut powers: Powers = powers.collect::<Option<_>>().filter(|_| rest.is_none())?;
        powers.retain(|power| power.1 != 0.0);
        powers.sort_unstable_by_key(|power| power.0);
        Some(powers)
    }

    /// The group that `column` forms with the basis, with its smallest exponent at 1 in size and its first positive.
    fn group(&self, column: usize, dimensions: &Dimensions) -> Option<Powers> {
        let mut powers = self.solve(dimensions.columns[column] * -1.0).filter(|_| !self.columns.contains(&column))?;
        powers.insert(powers.partition_point(|power| power.0 < column), (column, 1.0));
        let least = powers.iter().map(|power| power.1.abs()).fold(1.0, f64::min).copysign(powers[0].1);
        let scaled = powers.iter().map(|&(column, power)| Some((column, as_fraction(power / least)?)));
        scaled.collect::<Option<Powers>>().filter(|powers| powers.len() > 1)
    }
}

impl Monomials {
    /// Fails if the `usable` columns cannot make the target's dimension.
    pub fn new(dimensions: &Dimensions, usable: &[usize], ranges: &[Interval]) -> Result<Self, String> {
        let (mut order, mut rng) = (usable.to_vec(), stream(&[]));
        order.retain(|&column| !dimensions.columns[column].is_none());
        let basis = |_| {
            order.shuffle(&mut rng);
            Basis::new(&order, dimensions)
        };
        let bases: Vec<Basis> = (0..BASES).map(basis).collect();
        let target = dimensions.target.unwrap_or_default();
        if !bases[0].reduce(target).0.is_none() {
            return Err(unreachable(dimensions, usable, target));
        }
        let mut monomials = Self {
            bases,
            ranges: ranges.to_vec(),
            groups: Vec::new(),
            targets: Vec::new(),
            differences: differences(dimensions, usable),
        };
        let groups = |basis: &'_ Basis| -> Vec<Powers> {
            order.iter().take(GROUPS).filter_map(|&column| basis.group(column, dimensions)).collect()
        };
        monomials.groups = monomials.simplest(monomials.bases.iter().flat_map(groups).collect());
        monomials.targets = monomials.simplest(monomials.bases.iter().filter_map(|it| it.solve(target)).collect());
        Ok(monomials)
    }

    fn simplest(&self, mut all: Vec<Powers>) -> Vec<Tree> {
        all.sort_by(|a, b| (self.cost(a), a).partial_cmp(&(self.cost(b), b)).expect("exponents are finite"));
        all.dedup();
        let tree = |powers: &Powers| {
            let mut tree = Tree::default();
            write(powers, &mut tree);
            tree
        };
        all.iter().take(GROUPS).map(tree).collect()
    }

    /// A multiple of each of those with the target's dimension, not yet fitted.
    pub fn models(&self) -> impl Iterator<Item = Tree> {
        self.targets.iter().map(|monomial| {
            let mut model = Tree::default();
            model.call(Op::Mul, |model| {
                model.leaf(Token::Constant(0.9));
                model.append(monomial);
            });
            model
        })
    }

    /// A root or a reciprocal of a column that reaches zero is a last resort.
    fn cost(&self, powers: &Powers) -> f64 {
        let cost = |&(column, power): &(usize, f64)| {
            let (range, is_root) = (self.ranges[column], power.fract() != 0.0);
            let may_fail = is_root && range.low < 0.0 || power < 0.0 && range.contains(0.0);
            1.0 + power.abs() + f64::from(is_root) + 100.0 * f64::from(may_fail)
        };
        powers.iter().map(cost).sum()
    }

    /// Appends a random one with this `dimension`, favouring the simple ones.
    pub fn draw(&self, dimension: Dimension, rng: &mut Rng, tree: &mut Tree) -> Option<()> {
        let draws = 0..rng.random_range(1..=5);
        let solutions = draws.filter_map(|_| self.bases.choose(rng)?.solve(dimension));
        solutions.min_by(|a, b| self.cost(a).total_cmp(&self.cost(b))).map(|powers| write(&powers, tree))
    }
}

fn differences(dimensions: &Dimensions, usable: &[usize]) -> Vec<Tree> {
    let usable = &usable[..usable.len().min(GROUPS)];
    let pairs = (0..usable.len()).flat_map(|second| (0..second).map(move |first| [usable[first], usable[second]]));
    let difference = |pair: [usize; 2]| {
        let mut tree = Tree::default();
        tree.call(Op::Sub, |tree| pair.into_iter().for_each(|column| tree.leaf(Token::Variable(column))));
        tree
    };
    pairs.filter(|&[a, b]| dimensions.columns[a] == dimensions.columns[b]).take(GROUPS).map(difference).collect()
}

fn write(powers: &Powers, tree: &mut Tree) {
    let start = tree.len();
    for &(column, power) in powers {
        let own = tree.len();
        tree.leaf(Token::Variable(column));
        if power != 1.0 {
            tree.wrap(own, Op::Pow, |tree| tree.leaf(Token::Literal(power)));
        }
        if own > start {
            tree.wrap(start, Op::Mul, |_| ());
        }
    }
    if powers.is_empty() {
        tree.leaf(Token::Literal(1.0));
    }
}

fn unreachable(dimensions: &Dimensions, usable: &[usize], target: Dimension) -> String {
    let is_missing = |base: usize| usable.iter().all(|&column| dimensions.columns[column].0[base] == 0.0);
    let missing = Dimension(std::array::from_fn(|base| if is_missing(base) { target.0[base] } else { 0.0 }));
    let cause = match missing.is_none() {
        true => "no product of powers of the columns has it".into(),
        false => format!("no column brings {}", dimensions.describe(missing)),
    };
    format!(
        "the target's dimension is {}, and {cause}; add a column for the missing quantity, even a constant one, or set \
         dimensional_constants=True",
        dimensions.describe(target)
    )
}
