//! Runs a program whose primitives are Python objects. Arguments are evaluated from the left.
//!
//! Only a lazy primitive nests a call, and that goes through Python, whose recursion limit guards the stack.

use parsimon_tree::{Node, children};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};

use super::language::{Language, Meaning, Operator};

/// One instruction of a stack machine.
enum Step {
    Push(Py<PyAny>),
    Input(usize),
    /// With this many arguments from the stack.
    Call(Py<PyAny>, usize),
    Operate(Operator),
    /// Pushes a [`Branch`] for the block with this index.
    Defer(usize),
}

/// Blocks of steps. The first is the program, and each of the others an argument of a lazy primitive.
#[pyclass(frozen, module = "parsimon._core.gp")]
pub struct Code(Vec<Vec<Step>>);

#[pymethods]
impl Code {
    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        self.0.iter().flatten().try_for_each(|step| match step {
            Step::Push(object) | Step::Call(object, _) => visit.call(object),
            Step::Input(_) | Step::Operate(_) | Step::Defer(_) => Ok(()),
        })
    }
}

impl Code {
    pub fn new(py: Python, language: &Language, nodes: &[Node]) -> PyResult<Py<Self>> {
        let (mut roots, mut blocks) = (vec![0], Vec::new());
        while let Some(&root) = roots.get(blocks.len()) {
            let mut steps = Vec::new();
            // The calls that wait for their arguments, each with the node at which those end.
            let mut calls: Vec<(usize, Step)> = Vec::new();
            let mut index = root;
            while index < root + nodes[root].size as usize {
                let (Node { symbol, value, size }, mut next) = (nodes[index], index + 1);
                let (primitive, end) = (&language.grammar[symbol], index + size as usize);
                let call = |function: &Py<PyAny>| (end, Step::Call(function.clone_ref(py), primitive.inputs.len()));
                match language.meanings.get(symbol as usize) {
                    Some(Meaning::Value(object)) => steps.push(Step::Push(object.clone_ref(py))),
                    Some(&Meaning::Input(position)) => steps.push(Step::Input(position)),
                    Some(Meaning::Number { whole: true }) => steps.push(Step::Push((value as i64).into_py_any(py)?)),
                    Some(Meaning::Number { whole: false }) => steps.push(Step::Push(value.into_py_any(py)?)),
                    Some(Meaning::Function(function)) => calls.push(call(function)),
                    Some(&Meaning::Operator(operator)) => calls.push((end, Step::Operate(operator))),
                    Some(Meaning::Lazy(function)) => {
                        calls.push(call(function));
                        for argument in children(nodes, index) {
                            steps.push(Step::Defer(roots.len()));
                            roots.push(argument);
                        }
                        next = end;
                    }
                    Some(Meaning::None) | None => {
                        let fault =
                            format!("this program cannot be called: `{}` has no meaning in Python", primitive.name);
                        return Err(PyTypeError::new_err(fault));
                    }
                }
                index = next;
                steps.extend(std::iter::from_fn(|| Some(calls.pop_if(|call| call.0 == index)?.1)));
            }
            blocks.push(steps);
        }
        Py::new(py, Self(blocks))
    }

    pub fn run<'py>(code: &Py<Self>, block: usize, inputs: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let (py, mut stack) = (inputs.py(), Vec::with_capacity(32));
        for step in &code.get().0[block] {
            let value = match step {
                Step::Push(object) => object.bind(py).clone(),
                &Step::Input(position) => inputs.get_item(position)?,
                Step::Call(function, 0) => function.bind(py).call0()?,
                Step::Call(function, 2) => {
                    let (second, first) = (pop(&mut stack), pop(&mut stack));
                    function.bind(py).call1((first, second))?
                }
                Step::Call(function, arity) => {
                    function.bind(py).call1(PyTuple::new(py, stack.drain(stack.len() - arity..))?)?
                }
                Step::Operate(operator) => {
                    let (second, first) = (pop(&mut stack), pop(&mut stack));
                    operator(&first, &second)?
                }
                &Step::Defer(block) => {
                    Branch { code: code.clone_ref(py), block, inputs: inputs.clone().unbind() }.into_bound_py_any(py)?
                }
            };
            stack.push(value);
        }
        Ok(pop(&mut stack))
    }
}

fn pop<T>(stack: &mut Vec<T>) -> T {
    stack.pop().expect("each subtree leaves its value")
}

/// An argument of a lazy primitive. Each call evaluates it anew.
#[pyclass(frozen, module = "parsimon._core.gp")]
struct Branch {
    code: Py<Code>,
    block: usize,
    inputs: Py<PyTuple>,
}

#[pymethods]
impl Branch {
    fn __call__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Code::run(&self.code, self.block, self.inputs.bind(py))
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.code)?;
        visit.call(&self.inputs)
    }
}
