//! Python's values as JSON, so that the referee's own readers and writers do the rest.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::{Deserialize, Serialize};

/// Deeper than any message, and an end to a list that holds itself.
const MAX_DEPTH: u8 = 16;

/// Reads what `json.dumps` takes, and sets and numpy's values too.
pub fn to_value(value: &Bound<'_, PyAny>) -> PyResult<serde_json::Value> {
    let json = serde_json::Value::deserialize(Reader::new(value));
    json.map_err(|error| PyTypeError::new_err(error.to_string()))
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

/// Reads a Python value as serde would read its JSON.
pub struct Reader<'py> {
    value: Bound<'py, PyAny>,
    depth_left: u8,
}

impl<'py> Reader<'py> {
    pub fn new(value: &Bound<'py, PyAny>) -> Self {
        Self {
            value: value.clone(),
            depth_left: MAX_DEPTH,
        }
    }
}

/// The text of a string that is one of a move's words, typed in the caller's source.
/// Reading any other string allocates under the stable ABI, and would be most of a move's cost.
fn known_word(value: &Bound<'_, PyAny>) -> Option<&'static str> {
    const WORDS: [&str; 11] = [
        "action", "place", "x", "y", "cells", "road", "water", "park", "destroy", "wait", "reject",
    ];
    static INTERNED: PyOnceLock<[Py<PyString>; WORDS.len()]> = PyOnceLock::new();
    let py = value.py();
    let interned =
        INTERNED.get_or_init(py, || WORDS.map(|word| PyString::intern(py, word).unbind()));
    interned
        .iter()
        .position(|word| value.is(word))
        .map(|index| WORDS[index])
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let value = &self.value;
        let depth_left = self
            .depth_left
            .checked_sub(1)
            .ok_or_else(|| Error::custom("the value nests too deeply"))?;
        let inner = |value| Reader { value, depth_left };
        let is_list = || value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>();
        if let Some(word) = known_word(value) {
            visitor.visit_str(word)
        } else if value.is_exact_instance_of::<PyInt>()
            && let Ok(number) = value.extract()
        {
            visitor.visit_i64(number)
        } else if let Ok(dict) = value.cast::<PyDict>() {
            // Collected first, as reading a value may run code that changes the dict.
            let entries: Vec<_> = dict
                .iter()
                .map(|(key, value)| (inner(key), inner(value)))
                .collect();
            MapDeserializer::new(entries.into_iter()).deserialize_any(visitor)
        } else if let Ok(text) = value.cast::<PyString>() {
            visitor.visit_str(&text.to_string_lossy())
        } else if let Ok(flag) = value.cast::<PyBool>() {
            visitor.visit_bool(flag.is_true())
        } else if value.is_none() {
            visitor.visit_unit()
        } else if value.is_instance_of::<PyFloat>() || value.is_instance_of::<PyInt>() {
            visitor.visit_f64(value.extract().map_err(Error::custom)?)
        } else if !is_list()
            && let Ok(plain) = value.call_method0("tolist")
        {
            inner(plain).deserialize_any(visitor)
        } else if value.len().is_ok()
            && let Ok(items) = value.try_iter()
        {
            let items: PyResult<Vec<_>> = items.map(|item| item.map(inner)).collect();
            SeqDeserializer::new(items.map_err(Error::custom)?.into_iter()).deserialize_any(visitor)
        } else {
            let kind = value.get_type();
            Err(Error::custom(format_args!(
                "{kind} is not JSON: use dicts, lists, numbers and strings"
            )))
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.is_none() {
            true => visitor.visit_none(),
            false => visitor.visit_some(self),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Reader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
