//! A grammar, with what its primitives mean in Python.

use parsimon_tree::{Ephemeral, Grammar, Primitive, Tree, bnf, derive};
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use crate::value_error;

pub type Operator = for<'py> fn(&Bound<'py, PyAny>, &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>>;

/// Functions of Python's `operator` module, which can be applied without packing their arguments into a tuple.
const OPERATORS: [(&str, Operator); 7] = [
    ("add", |a, b| a.add(b)),
    ("sub", |a, b| a.sub(b)),
    ("mul", |a, b| a.mul(b)),
    ("truediv", |a, b| a.div(b)),
    ("and_", |a, b| a.bitand(b)),
    ("or_", |a, b| a.bitor(b)),
    ("xor", |a, b| a.bitxor(b)),
];

fn function(callable: Bound<PyAny>, arity: usize) -> PyResult<Meaning> {
    let module = callable.py().import("operator")?;
    let known = OPERATORS.iter().find(|(name, _)| arity == 2 && module.getattr(name).is_ok_and(|it| it.is(&callable)));
    Ok(known.map_or(Meaning::Function(callable.unbind()), |&(_, operator)| Meaning::Operator(operator)))
}

pub enum Meaning {
    /// Known only to a problem in Rust, or to no one.
    None,
    Value(Py<PyAny>),
    /// The program's argument at this position.
    Input(usize),
    /// The node's own number, as a float or an int.
    Number {
        whole: bool,
    },
    Function(Py<PyAny>),
    Operator(Operator),
    /// A function that is given its arguments unevaluated, as functions of nothing.
    Lazy(Py<PyAny>),
}

#[pyclass(frozen, module = "parsimon._core.gp")]
pub struct Language {
    pub grammar: Grammar,
    /// By symbol. Empty for a problem in Rust.
    pub meanings: Vec<Meaning>,
    /// By symbol, the text around the arguments. Empty unless the grammar came from BNF.
    pub pieces: Vec<Vec<String>>,
    pub inputs: usize,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Entry<'py> {
    name: String,
    output: usize,
    inputs: Vec<usize>,
    weight: f64,
    kind: String,
    payload: Bound<'py, PyAny>,
}

impl From<Grammar> for Language {
    fn from(grammar: Grammar) -> Self {
        Self { grammar, meanings: Vec::new(), pieces: Vec::new(), inputs: 0 }
    }
}

impl Language {
    /// Reads nested calls, or failing that a sentence of a BNF grammar.
    pub fn parse(&self, text: &str) -> Result<Tree, String> {
        self.grammar.parse(text).or_else(|as_calls| match &self.pieces[..] {
            [] => Err(format!("cannot read the program: {as_calls}")),
            pieces => derive(&self.grammar, pieces, text).map_err(|as_sentence| {
                format!("cannot read the program as a sentence: {as_sentence}; nor as nested calls: {as_calls}")
            }),
        })
    }
}

#[pymethods]
impl Language {
    #[new]
    fn new(types: Vec<String>, entries: Vec<Entry>, inputs: usize, pieces: Vec<Vec<String>>) -> PyResult<Self> {
        let (mut primitives, mut meanings) = (Vec::new(), Vec::new());
        for Entry { name, output, inputs, weight, kind, payload } in entries {
            let (meaning, ephemeral) = match kind.as_str() {
                "value" => (Meaning::Value(payload.unbind()), None),
                "input" => (Meaning::Input(payload.extract()?), None),
                "function" => (function(payload, inputs.len())?, None),
                "lazy" => (Meaning::Lazy(payload.unbind()), None),
                "range" => {
                    let (low, high) = payload.extract()?;
                    (Meaning::Number { whole: false }, Some(Ephemeral::Uniform { low, high }))
                }
                "floats" | "ints" => {
                    (Meaning::Number { whole: kind == "ints" }, Some(Ephemeral::Choice(payload.extract()?)))
                }
                _ => (Meaning::None, None),
            };
            primitives.push(Primitive { name, output, inputs, weight, ephemeral });
            meanings.push(meaning);
        }
        Ok(Self { grammar: Grammar::new(types, primitives).map_err(value_error)?, meanings, pieces, inputs })
    }

    #[getter]
    fn fingerprint(&self) -> u64 {
        self.grammar.fingerprint()
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        self.meanings.iter().try_for_each(|meaning| match meaning {
            Meaning::Value(object) | Meaning::Function(object) | Meaning::Lazy(object) => visit.call(object),
            Meaning::None | Meaning::Input(_) | Meaning::Number { .. } | Meaning::Operator(_) => Ok(()),
        })
    }
}

/// Each alternative's nonterminal, the nonterminals in it, and the text around them.
type Productions = Vec<(String, Vec<String>, Vec<String>)>;

#[pyfunction]
pub fn parse_bnf(text: &str) -> PyResult<Productions> {
    let productions = bnf::parse(text).map_err(|error| value_error(format!("cannot read the grammar: {error}")))?;
    Ok(productions.into_iter().map(|production| (production.output, production.inputs, production.pieces)).collect())
}
