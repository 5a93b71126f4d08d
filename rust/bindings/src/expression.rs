//! A formula's tree. Its variables are column numbers; their names stay in Python.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::OnceLock;

use parsimon_numeric::{
    Definitions, Gauge, Interval, Op, Predictor, Token, columns_of, compact, constants, derivative, infix, oracle,
    variables,
};
use parsimon_tree::{MAX_LENGTH, Node, Tree, depth};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::value_error;

#[pyclass(frozen, module = "parsimon._core")]
pub struct Expression {
    pub tree: Tree,
    /// One more than the highest column that it reads.
    #[pyo3(get)]
    pub width: usize,
    predictor: OnceLock<Predictor>,
}

/// From a template or a definition's body. It prints as a free constant does, so it must be one to read back the same.
fn is_fixed_decimal(node: &Node) -> bool {
    matches!(Token::of(node), Token::Literal(value) if value.fract() != 0.0)
}

/// Which of the constants of the expression made from `tree` were never fitted.
pub fn unfitted(tree: &[Node]) -> Vec<usize> {
    let numbers = tree.iter().filter(|node| is_fixed_decimal(node) || matches!(Token::of(node), Token::Constant(_)));
    numbers.enumerate().filter(|(_, node)| is_fixed_decimal(node)).map(|(place, _)| place).collect()
}

impl From<Tree> for Expression {
    fn from(mut tree: Tree) -> Self {
        tree.iter_mut()
            .filter(|node| is_fixed_decimal(node))
            .for_each(|node| *node = Token::Constant(node.value).node());
        Self { width: variables(&tree).max().map_or(0, |last| last + 1), tree, predictor: OnceLock::new() }
    }
}

impl Expression {
    pub fn predictor(&self) -> &Predictor {
        self.predictor.get_or_init(|| Predictor::new(&self.tree))
    }

    fn substituted(&self, replacement: impl Fn(usize) -> Option<Token>) -> Self {
        let mut tree = self.tree.clone();
        for node in tree.iter_mut() {
            if let Token::Variable(column) = Token::of(node)
                && let Some(token) = replacement(column)
            {
                *node = token.node();
            }
        }
        tree.into()
    }
}

/// The name and arity of every operator.
#[pyfunction]
pub fn operators() -> Vec<(&'static str, usize)> {
    Op::ALL.iter().map(|op| (op.name(), op.arity())).collect()
}

#[pymethods]
impl Expression {
    /// Reads a formula in x0, x1, ...
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        let number = |name: &str| name.strip_prefix('x')?.parse().ok().filter(|&column| column < 1 << 28);
        Ok(infix::parse(text, |name| number(name).ok_or("expected x0, x1, ...".into())).map_err(value_error)?.into())
    }

    /// The tree, with the user's `operators` spelled out, and the names of its columns in the order of their first use.
    #[staticmethod]
    fn parse(text: &str, operators: Vec<String>) -> PyResult<(Self, Vec<String>)> {
        let mut definitions = Definitions::default();
        for definition in operators.iter().filter(|operator| operator.contains('=')) {
            definitions.define(definition).map_err(value_error)?;
        }
        let (mut names, mut columns) = (Vec::new(), HashMap::new());
        let column = |name: &str| {
            Ok(*columns.entry(name.to_owned()).or_insert_with(|| {
                names.push(name.to_owned());
                names.len() - 1
            }))
        };
        let unreadable = |error: &dyn Display| value_error(format!("cannot read the formula: {error}"));
        let tree = infix::parse_with(text, &definitions, column).map_err(|error| unreadable(&error))?;
        let spelled = definitions.try_spell_out(tree).map_err(|error| unreadable(&error))?;
        Ok((spelled.into(), names))
    }

    /// A column without an entry in `names` is x0, x1, ...
    fn text(&self, names: HashMap<usize, String>) -> String {
        infix::print(&self.tree, |column| names.get(&column).cloned().unwrap_or_else(|| format!("x{column}")))
    }

    /// As `infix::export`, where `names` are already spelt as the notation needs.
    fn export(&self, notation: &str, names: HashMap<usize, String>) -> PyResult<Vec<String>> {
        let notation = serde_json::from_value(notation.into()).map_err(value_error)?;
        Ok(infix::export(&self.tree, notation, |column| names.get(&column).cloned().unwrap_or_default()))
    }

    fn derivative(&self, column: usize) -> PyResult<Self> {
        let too_long = || value_error(format!("the derivative would have more than {MAX_LENGTH} nodes"));
        Ok(derivative(&self.tree, column).ok_or_else(too_long)?.into())
    }

    /// The same form with other free constants, in reading order.
    fn with_constants(&self, values: Vec<f64>) -> PyResult<Self> {
        if values.len() != constants(&self.tree).count() || !values.iter().all(|value| value.is_finite()) {
            return Err(value_error("each constant needs one finite value"));
        }
        let mut tree = self.tree.clone();
        constants(&self.tree).zip(values).for_each(|(index, value)| tree[index].value = value);
        Ok(tree.into())
    }

    /// The same formula with a free constant wherever it read one of these columns.
    fn with_values(&self, values: HashMap<usize, f64>) -> Self {
        self.substituted(|column| values.get(&column).copied().map(Token::Constant))
    }

    /// The same formula, with its columns numbered from zero without gaps.
    pub fn compact(&self) -> Self {
        compact(&self.tree, &self.columns()).into()
    }

    /// The same formula, reading column `columns[i]` where this one reads column `i`.
    fn renumbered(&self, columns: HashMap<usize, u32>) -> Self {
        self.substituted(|column| columns.get(&column).map(|&new| Token::Variable(new as usize)))
    }

    /// Its value on one `row`, which is quicker than the kernel for a single one.
    fn at(&self, row: Vec<f64>) -> f64 {
        oracle::evaluate(&self.tree, &row)
    }

    /// The operation that first stops being finite, such as `log(-1.0)`. `row` has the formula's own columns only.
    fn first_fault(&self, row: Vec<f64>) -> String {
        let fault = oracle::first_fault(&self.compact().tree, &row);
        fault.map_or_else(|| "a number too large for float64".into(), |fault| infix::print(&fault, |_| ""))
    }

    /// Pickles as text, which every later version reads.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (String,))> {
        Ok((py.get_type::<Self>(), (self.text(HashMap::new()),)))
    }

    #[getter]
    fn length(&self) -> usize {
        self.tree.len()
    }

    #[getter]
    fn depth(&self) -> usize {
        depth(&self.tree)
    }

    /// The columns that it reads, in rising order.
    #[getter]
    pub fn columns(&self) -> Vec<usize> {
        columns_of([&self.tree[..]])
    }

    #[getter]
    fn constants(&self) -> Vec<f64> {
        constants(&self.tree).map(|index| self.tree[index].value).collect()
    }

    /// In prefix order: ("constant" or "literal", value), ("pi", None), ("variable", column) or (operator, arity).
    fn tokens<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let token = |node| match Token::of(node) {
            Token::Constant(value) => ("constant", value).into_bound_py_any(py),
            Token::Literal(value) => ("literal", value).into_bound_py_any(py),
            Token::Pi => ("pi", py.None()).into_bound_py_any(py),
            Token::Variable(column) => ("variable", column).into_bound_py_any(py),
            Token::Call(op) => (op.name(), op.arity()).into_bound_py_any(py),
        };
        self.tree.iter().map(token).collect()
    }

    fn complexity(&self, measure: &str, ranges: HashMap<usize, (f64, f64)>) -> PyResult<f64> {
        let measure =
            serde_json::from_value(measure.into()).map_err(|error| value_error(format!("complexity: {error}")))?;
        let range = |column| ranges.get(&column).map_or(Interval::ALL, |&(low, high)| Interval { low, high });
        let ranges: Vec<Interval> = (0..ranges.keys().max().map_or(0, |last| last + 1)).map(range).collect();
        Ok(Gauge::default().measure(measure, &self.tree, &ranges))
    }
}
