//! The cells of delimited text, for the command line.

use std::borrow::Cow;

use numpy::{PyArray1, PyReadonlyArray1};
use parsimon_cells::{Grid, Groups, Spelling};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyString;

use crate::arrays::Vector;
use crate::value_error;

type Indices<'py> = Bound<'py, PyArray1<isize>>;
type Rows<'py> = PyReadonlyArray1<'py, isize>;

#[pyclass(frozen, module = "parsimon._core")]
pub struct Delimited(Grid<PyBackedStr>);

impl Delimited {
    fn checked(&self, row: isize) -> PyResult<usize> {
        let row = usize::try_from(row).ok().filter(|&row| row < self.0.lines.len());
        row.ok_or_else(|| PyIndexError::new_err("the text has no such row"))
    }

    fn column(&self, place: u32, rows: &Rows) -> PyResult<impl Iterator<Item = Cow<'_, str>>> {
        let rows = rows.as_array();
        rows.iter().try_for_each(|&row| self.checked(row).map(drop))?;
        Ok(rows.into_iter().map(move |&row| self.0.cell(row as usize, place as usize)))
    }
}

fn indices(py: Python, values: impl IntoIterator<Item = usize>) -> Indices {
    PyArray1::from_iter(py, values.into_iter().map(|value| value as isize))
}

fn ascii(letter: char) -> PyResult<u8> {
    u8::try_from(letter).ok().filter(u8::is_ascii).ok_or_else(|| value_error(format!("{letter:?} is not ASCII")))
}

#[pymethods]
impl Delimited {
    #[new]
    fn new(text: PyBackedStr, delimiter: char) -> PyResult<Self> {
        Grid::new(text, ascii(delimiter)?).map(Self).map_err(value_error)
    }

    fn lines<'py>(&self, py: Python<'py>) -> Indices<'py> {
        indices(py, self.0.lines.iter().copied())
    }

    fn reaches<'py>(&self, py: Python<'py>) -> Indices<'py> {
        indices(py, (0..self.0.lines.len()).map(|row| self.0.reach(row)))
    }

    fn row(&self, row: isize) -> PyResult<Vec<Cow<'_, str>>> {
        let row = self.checked(row)?;
        Ok((0..self.0.width(row)).map(|place| self.0.cell(row, place)).collect())
    }

    fn cells(&self, place: u32, rows: Rows) -> PyResult<Vec<Cow<'_, str>>> {
        Ok(self.column(place, &rows)?.collect())
    }

    /// The first cell of each group, and the group of each cell.
    fn groups<'py>(&self, place: u32, rows: Rows<'py>, by_shape: bool) -> PyResult<(Vec<Cow<'_, str>>, Indices<'py>)> {
        let cells = self.column(place, &rows)?;
        let groups = if by_shape { Groups::of_shapes(cells) } else { Groups::of_equals(cells) };
        Ok((groups.examples, indices(rows.py(), groups.codes)))
    }

    fn numbers<'py>(&self, place: u32, rows: Rows<'py>, mark: char, unit: &str) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let spelling = Spelling { decimal_mark: ascii(mark)?, unit };
        Ok(PyArray1::from_vec(rows.py(), spelling.numbers(self.column(place, &rows)?)))
    }
}

/// The shortest text that reads back as each number, or none for NaN. Python's `repr` takes several times as long.
#[pyfunction]
pub fn decimals<'py>(numbers: Vector<'py>, keeps_point: bool) -> Vec<Bound<'py, PyString>> {
    let mut buffer = zmij::Buffer::new();
    let spell = |&number: &f64| {
        let text = if number.is_nan() { "" } else { buffer.format(number) };
        PyString::new(numbers.py(), if keeps_point { text } else { text.trim_end_matches(".0") })
    };
    numbers.as_array().iter().map(spell).collect()
}
