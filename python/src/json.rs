//! Python's values to JSON and back, so that the referee's own readers and writers do the rest.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use serde::ser::{Error, Serialize, SerializeMap, SerializeSeq, Serializer};

/// Deeper than any message, and an end to a list that holds itself.
const MAX_DEPTH: u8 = 16;

/// Like `json.dumps`, but several times faster on a move, and it takes numpy's values.
pub fn dumps(value: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    serde_json::to_vec(&Json(value, MAX_DEPTH))
        .map_err(|error| PyTypeError::new_err(error.to_string()))
}

pub fn loads<'py>(py: Python<'py>, json: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    static LOADS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    LOADS
        .import(py, "json", "loads")?
        .call1((String::from_utf8_lossy(json),))
}

pub fn to_vec(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("the value is plain data")
}

/// A value, and how many more levels it may nest.
struct Json<'a, 'py>(&'a Bound<'py, PyAny>, u8);

impl Serialize for Json<'_, '_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(value, depth) = *self;
        let depth = depth
            .checked_sub(1)
            .ok_or_else(|| S::Error::custom("the value nests too deeply"))?;
        if let Ok(text) = value.cast::<PyString>() {
            out.serialize_str(&text.to_string_lossy())
        } else if let Ok(flag) = value.cast::<PyBool>() {
            out.serialize_bool(flag.is_true())
        } else if value.is_instance_of::<PyInt>()
            && let Ok(number) = value.extract()
        {
            out.serialize_i64(number)
        } else if let Ok(dict) = value.cast::<PyDict>() {
            let mut map = out.serialize_map(None)?;
            // A copy, as turning a value into JSON may run code that changes the dict.
            for (key, value) in dict.copy().map_err(S::Error::custom)? {
                map.serialize_entry(&Json(&key, depth), &Json(&value, depth))?;
            }
            map.end()
        } else if value.is_none() {
            out.serialize_none()
        } else if value.is_instance_of::<PyFloat>() || value.is_instance_of::<PyInt>() {
            out.serialize_f64(value.extract().map_err(S::Error::custom)?)
        } else if !value.is_instance_of::<PyList>()
            && !value.is_instance_of::<PyTuple>()
            && let Ok(plain) = value.call_method0("tolist")
        {
            Json(&plain, depth).serialize(out)
        } else if value.len().is_ok()
            && let Ok(items) = value.try_iter()
        {
            let mut list = out.serialize_seq(None)?;
            for item in items {
                list.serialize_element(&Json(&item.map_err(S::Error::custom)?, depth))?;
            }
            list.end()
        } else {
            let kind = value.get_type();
            Err(S::Error::custom(format_args!(
                "{kind} is not JSON: use dicts, lists, numbers and strings"
            )))
        }
    }
}
