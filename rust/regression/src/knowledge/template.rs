//! A form with holes. A formula fills it if it has the skeleton node for node, with any subtree at each hole.

use parsimon_evolve::Rng;
use parsimon_numeric::infix::parse_template;
use parsimon_numeric::oracle::evaluate;
use parsimon_numeric::{Definitions, Op, Token, constants, variables};
use parsimon_tree::{Node, Tree, children, subtree};
use rand::seq::IndexedRandom;

use super::Prior;
use super::dimensions::PURE;
use crate::Survey;

const MAX_HOLES: usize = 8;
/// The skeleton is computed as it is written, in `f32`, so no value can be rescaled.
const SIZES: std::ops::Range<f64> = 1e-30..1e30;

/// Its name, its node and its value.
pub type Parameter = (String, usize, f64);

pub struct Template {
    /// Its numbers are fixed. Variable `width + n` stands for hole n.
    skeleton: Tree,
    width: usize,
    /// The columns of each hole, in reading order. A parameter is a hole without any.
    pub holes: Vec<Vec<usize>>,
    /// Of the holes.
    names: Vec<String>,
    /// The columns that it names anywhere.
    pub columns: Vec<usize>,
}

impl Template {
    pub fn new(text: &str, names: &[String], definitions: &Definitions, survey: &Survey) -> Result<Self, String> {
        let (width, mut holes, mut seen) = (survey.ranges.len(), Vec::new(), Vec::new());
        let column = |name: &str| names.iter().position(|column| column == name);
        let variable = |name: &str, arguments: Option<&[String]>| {
            let columns: Result<Vec<usize>, String> = match (column(name), arguments) {
                (Some(column), None) => return Ok(column),
                (Some(_), Some(_)) => Err(format!("`{name}` is a column, so it cannot be called")),
                _ if seen.iter().any(|other| other == name) => {
                    Err(format!("`{name}` stands twice, and each hole or parameter may stand only once"))
                }
                (None, Some([])) => Err(format!("`{name}` is no operator, and a hole takes only columns")),
                (None, _) => {
                    let find = |name: &String| column(name).ok_or_else(|| format!("there is no column `{name}`"));
                    arguments.unwrap_or_default().iter().map(find).collect()
                }
            };
            let mut columns = columns?;
            columns.sort_unstable();
            columns.dedup();
            holes.push(columns);
            seen.push(name.to_owned());
            Ok(width + holes.len() - 1)
        };
        let mut skeleton = parse_template(text, definitions, variable).map_err(|error| format!("template: {error}"))?;
        for index in constants(&skeleton).collect::<Vec<_>>() {
            skeleton[index] = Token::Literal(skeleton[index].value).node();
        }
        if holes.is_empty() || holes.iter().filter(|columns| !columns.is_empty()).count() > MAX_HOLES {
            return Err(format!("a template needs a hole or a parameter, and may have at most {MAX_HOLES} holes"));
        }
        let read = variables(&skeleton).filter(|&column| column < width).chain(holes.iter().flatten().copied());
        let columns: Vec<usize> = read.collect();
        let ranges = columns.iter().map(|&column| survey.ranges[column]).chain([survey.target]);
        if let Some(size) =
            ranges.map(|range| range.high.max(-range.low)).find(|&size| size != 0.0 && !SIZES.contains(&size))
        {
            return Err(format!("a template cannot be used on values of size {size:.1e}; change their unit"));
        }
        Ok(Self { skeleton, width, holes, names: seen, columns })
    }

    /// Fails if the skeleton alone breaks the other knowledge.
    pub(super) fn check(&self, prior: &Prior, max_length: usize) -> Result<(), String> {
        if self.skeleton.len() > max_length || !prior.definitions.can_spell_out(&self.skeleton) {
            return Err(format!("the template has {} nodes, which is more than max_length", self.skeleton.len()));
        }
        let spelled = prior.definitions.spell_out(&self.skeleton);
        if let Some(limit) = prior.limits.broken_by(&self.skeleton).or_else(|| prior.limits.broken_by(&spelled)) {
            return Err(format!("the template itself breaks {limit}"));
        }
        let Some(dimensions) = &prior.dimensions else { return Ok(()) };
        let variable = |column: usize| match column.checked_sub(self.width) {
            None => Some(dimensions.columns[column]),
            Some(hole) => PURE.filter(|_| dimensions.is_strict && self.holes[hole].is_empty()),
        };
        // A parameter may be the exponent of anything, for all that the skeleton tells.
        let has_power = spelled.iter().any(|node| Token::of(node) == Token::Call(Op::Pow));
        match dimensions.infer(&spelled, &variable) {
            None if has_power => Ok(()),
            Some(unit) if unit.zip(dimensions.target).is_none_or(|(unit, target)| unit == target) => Ok(()),
            _ if dimensions.is_strict => {
                Err("the template itself breaks the units; its parameters have none unless dimensional_constants=True"
                    .into())
            }
            _ => Err("the template itself breaks the units".into()),
        }
    }

    fn hole(&self, node: &Node) -> Option<usize> {
        if let Token::Variable(column) = Token::of(node) { column.checked_sub(self.width) } else { None }
    }

    /// Where the content of each hole begins, if `formula` has the skeleton.
    pub fn sites(&self, formula: &[Node]) -> Option<Vec<usize>> {
        self.sites_under(&self.skeleton, formula)
    }

    fn sites_under(&self, skeleton: &[Node], formula: &[Node]) -> Option<Vec<usize>> {
        let (mut sites, mut index) = (Vec::with_capacity(self.holes.len()), 0);
        for fixed in skeleton {
            let node = formula.get(index)?;
            if self.hole(fixed).is_some() {
                sites.push(index);
                index += node.size as usize;
            } else if (fixed.symbol, fixed.value) == (node.symbol, node.value) {
                index += 1;
            } else {
                return None;
            }
        }
        Some(sites)
    }

    /// Each place where a parameter stands in a formula that has the user's operators spelled out.
    pub fn parameters(&self, spelled: &[Node], definitions: &Definitions) -> Vec<Parameter> {
        let skeleton = definitions.spell_out(&self.skeleton);
        let holes = skeleton.iter().filter_map(|node| self.hole(node));
        let sites = holes.zip(self.sites_under(&skeleton, spelled).unwrap_or_default());
        let parameter =
            |(hole, site): (usize, usize)| (self.names[hole].clone(), site, evaluate(subtree(spelled, site), &[]));
        sites.filter(|&(hole, _)| self.holes[hole].is_empty()).map(parameter).collect()
    }

    /// Whether `formula` fills it, with contents that read their own columns and that `permits` accepts.
    pub fn is_filled_by(&self, formula: &[Node], permits: impl Fn(&[Node]) -> bool) -> bool {
        let fits = |(site, columns): (usize, &Vec<usize>)| {
            let content = subtree(formula, site);
            variables(content).all(|column| columns.binary_search(&column).is_ok()) && permits(content)
        };
        self.sites(formula).is_some_and(|sites| sites.into_iter().zip(&self.holes).all(fits))
    }

    /// Appends the skeleton, with what `write` appends for each hole's number.
    pub fn fill(&self, tree: &mut Tree, write: &mut impl FnMut(usize, &mut Tree)) {
        self.fill_from(0, tree, write);
    }

    fn fill_from(&self, index: usize, tree: &mut Tree, write: &mut impl FnMut(usize, &mut Tree)) {
        if let Some(hole) = self.hole(&self.skeleton[index]) {
            return write(hole, tree);
        }
        let root = tree.len();
        tree.push(self.skeleton[index]);
        children(&self.skeleton, index).for_each(|child| self.fill_from(child, tree, write));
        tree.close(root);
    }

    pub(super) fn fix_numbers(&self, formula: &mut [Node]) {
        let mut index = 0;
        for fixed in self.skeleton.iter() {
            let Some(node) = formula.get_mut(index) else { return };
            if matches!(Token::of(fixed), Token::Literal(value) if Token::of(node) == Token::Constant(value)) {
                *node = *fixed;
            }
            index += if self.hole(fixed).is_some() { node.size as usize } else { 1 };
        }
    }

    /// Exchanges each column that a hole was not given for one that it was.
    pub fn confine(&self, formula: &mut [Node], rng: &mut Rng) -> Option<()> {
        for (site, columns) in self.sites(formula)?.into_iter().zip(&self.holes) {
            let size = formula[site].size as usize;
            for node in &mut formula[site..][..size] {
                if matches!(Token::of(node), Token::Variable(column) if columns.binary_search(&column).is_err()) {
                    *node = Token::Variable(*columns.choose(rng)?).node();
                }
            }
        }
        Some(())
    }
}
