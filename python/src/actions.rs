//! `tilejudge.Actions`: a sequence of action numbers that makes only those that are asked for.

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList};

/// Action numbers in rising order, as a read-only sequence.
// A Pentocity turn has thousands, and a list of them would be most of a step's cost.
#[pyclass(module = "tilejudge", frozen, sequence)]
#[derive(Default)]
pub struct Actions {
    /// Bit `bit` of row `row` stands for the action `row * row_length + bit`.
    rows: Vec<u64>,
    row_length: usize,
    count: usize,
}

/// The position of a set bit, counted from 0 at the lowest.
#[inline]
pub fn nth_bit(bits: u64, index: usize) -> usize {
    (0..index)
        .fold(bits, |bits, _| bits & (bits - 1))
        .trailing_zeros() as usize
}

impl Actions {
    pub fn new(rows: Vec<u64>, row_length: usize) -> Self {
        let count = rows.iter().map(|row| row.count_ones() as usize).sum();
        Self {
            rows,
            row_length,
            count,
        }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn get(&self, mut index: usize) -> Option<usize> {
        for (row, &bits) in self.rows.iter().enumerate() {
            match index.checked_sub(bits.count_ones() as usize) {
                Some(rest) => index = rest,
                None => return Some(row * self.row_length + nth_bit(bits, index)),
            }
        }
        None
    }

    pub fn to_vec(&self) -> Vec<usize> {
        let mut actions = Vec::with_capacity(self.count);
        for (row, mut bits) in self.rows.iter().copied().enumerate() {
            while bits != 0 {
                actions.push(row * self.row_length + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
        actions
    }

    fn list<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, self.to_vec())
    }
}

#[pymethods]
impl Actions {
    fn __len__(&self) -> usize {
        self.count
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let Ok(place) = index.extract::<isize>() else {
            return self.list(index.py())?.as_any().get_item(index);
        };
        let from_start = usize::try_from(place).ok();
        let place = from_start.or(self.count.checked_add_signed(place));
        match place.and_then(|place| self.get(place)) {
            Some(action) => Ok(action.into_pyobject(index.py())?.into_any()),
            None => Err(PyIndexError::new_err("action index out of range")),
        }
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.list(py)?.try_iter()
    }

    fn __contains__(&self, action: &Bound<'_, PyAny>) -> bool {
        action.extract::<usize>().is_ok_and(|action| {
            let row = action.checked_div(self.row_length);
            let bits = row.and_then(|row| self.rows.get(row));
            bits.is_some_and(|bits| bits >> (action % self.row_length) & 1 == 1)
        })
    }

    #[pyo3(signature = (action, /))]
    fn index(&self, action: &Bound<'_, PyAny>) -> PyResult<usize> {
        self.list(action.py())?.index(action)
    }

    #[pyo3(signature = (action, /))]
    fn count(&self, action: &Bound<'_, PyAny>) -> usize {
        self.__contains__(action).into()
    }

    fn __eq__(&self, other: &Bound<'_, PyAny>) -> bool {
        (other.extract::<Vec<usize>>()).is_ok_and(|other| other == self.to_vec())
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.to_vec())
    }

    /// A copy or a pickle is a list.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let reduced = (py.get_type::<PyList>(), (self.list(py)?,));
        Ok(reduced.into_pyobject(py)?.into_any())
    }
}
