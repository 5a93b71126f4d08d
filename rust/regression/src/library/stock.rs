//! What the guided operators build from, for a whole formula or for one hole of a template.

use parsimon_evolve::Rng;
use parsimon_numeric::{Interval, Sample, Token, Vocabulary, variables};
use parsimon_tree::Tree;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Library;
use super::enumeration::enumerate;
use crate::knowledge::Prior;

/// The most columns whose exponents are fitted together.
pub const MAX_FACTORS: usize = 9;
/// The most dimensionless groups whose exponents are fitted together.
const MAX_GROUPS: usize = 4;

pub struct Stock {
    pub columns: Vec<usize>,
    /// Those that are above zero on every row.
    pub positive: Vec<Tree>,
    /// If constants are pure numbers: the dimensionless products of those, a single one included.
    groups: Vec<Tree>,
    pub library: Library,
}

impl Stock {
    /// With an empty library.
    pub fn new(columns: &[usize], ranges: &[Interval], prior: &Prior) -> Self {
        let is_positive = |column: usize| ranges[column].low > 0.0 && columns.binary_search(&column).is_ok();
        let tree = |&column: &usize| Token::Variable(column).tree();
        let mut groups = Vec::new();
        if let (Some(monomials), Some(dimensions)) = (&prior.monomials, &prior.dimensions) {
            groups.extend(columns.iter().filter(|&&column| dimensions.columns[column].is_none()).map(tree));
            groups.extend(monomials.groups.iter().cloned());
            groups.retain(|group: &Tree| variables(group).all(is_positive));
        }
        let positive = columns.iter().filter(|&&column| is_positive(column)).map(tree).collect();
        Self { columns: columns.to_vec(), positive, groups, library: Library::default() }
    }

    pub fn fill(
        &mut self,
        sample: &Sample<f32>,
        vocabulary: Vocabulary,
        prior: &Prior,
        focus: Option<&Tree>,
        rng: &mut Rng,
    ) {
        if !self.columns.is_empty() {
            self.library = enumerate(sample, &self.columns, vocabulary, prior, focus, rng);
        }
    }

    /// Draws factors whose exponents may be fitted. Those of columns have to come out round to keep the units.
    pub fn draw_bases(&self, rng: &mut Rng) -> impl Iterator<Item = &Tree> + use<'_> {
        match !self.groups.is_empty() && rng.random() {
            true => self.groups.sample(rng, MAX_GROUPS),
            false => self.positive.sample(rng, MAX_FACTORS),
        }
    }
}
