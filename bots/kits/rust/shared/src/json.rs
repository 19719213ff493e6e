//! Reads and writes JSON.
#![allow(dead_code, unused_macros, unused_imports)] // A bot need not use all of it.

use std::fmt::{self, Display};
use std::ops::Index;
use std::str::FromStr;

/// A JSON value, which prints as JSON. A member or an item that is missing reads as null.
#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    /// As it was written, so that no digit is lost.
    Number(String),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

/// Makes a JSON object: `object! { "action": "place", "cell": [row, col] }`.
macro_rules! object {
    ($($name:literal: $value:expr),* $(,)?) => {
        $crate::json::Json::Object(vec![$(($name.to_owned(), $value.into())),*])
    };
}
pub(crate) use object;

impl Json {
    pub fn parse(line: &str) -> Option<Json> {
        Parser(line).value()
    }

    /// A string, or a number or boolean as it was written.
    pub fn text(&self) -> Option<&str> {
        match self {
            Json::Text(text) | Json::Number(text) => Some(text),
            Json::Bool(value) => Some(if *value { "true" } else { "false" }),
            _ => None,
        }
    }

    /// A number or a boolean, as the type that you ask for.
    pub fn value<T: FromStr>(&self) -> Option<T> {
        self.text()?.parse().ok()
    }

    /// A list's items. Any other value has none.
    pub fn items(&self) -> &[Json] {
        match self {
            Json::List(items) => items,
            _ => &[],
        }
    }

    /// An object's names and values. Any other value has none.
    pub fn members(&self) -> &[(String, Json)] {
        match self {
            Json::Object(members) => members,
            _ => &[],
        }
    }

    /// A list of numbers, booleans or strings, as the type that you ask for.
    pub fn values<T: FromStr>(&self) -> Option<Vec<T>> {
        self.items().iter().map(Json::value).collect()
    }

    /// A list of strings, as one.
    pub fn joined(&self) -> Option<String> {
        match self {
            Json::List(items) => items.iter().map(Json::text).collect(),
            _ => None,
        }
    }

    /// An object with this one's members, and with `name` set to `value`.
    #[must_use]
    pub fn with(&self, name: &str, value: impl Into<Json>) -> Json {
        let mut members = self.members().to_vec();
        members.retain(|member| member.0 != name);
        members.push((name.to_owned(), value.into()));
        Json::Object(members)
    }
}

impl Index<&str> for Json {
    type Output = Json;

    fn index(&self, name: &str) -> &Json {
        let member = self.members().iter().find(|member| member.0 == name);
        member.map_or(&Json::Null, |member| &member.1)
    }
}

impl Index<usize> for Json {
    type Output = Json;

    fn index(&self, n: usize) -> &Json {
        self.items().get(n).unwrap_or(&Json::Null)
    }
}

/// `From` for each of the types, which `$make` turns into a value.
macro_rules! json_from {
    ($($kind:ty),+ => $make:expr) => {
        $(impl From<$kind> for Json {
            fn from(value: $kind) -> Json {
                $make(value.to_string())
            }
        })+
    };
}

json_from!(&str, String, char => Json::Text);
json_from!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => Json::Number);
json_from!(f32, f64 => finite);

/// JSON has no NaN and no infinity, so those become null.
fn finite(number: String) -> Json {
    match number.as_str() {
        "NaN" | "inf" | "-inf" => Json::Null,
        _ => Json::Number(number),
    }
}

impl From<bool> for Json {
    fn from(value: bool) -> Json {
        Json::Bool(value)
    }
}

impl<T: Into<Json> + Clone> From<&T> for Json {
    fn from(value: &T) -> Json {
        value.clone().into()
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Json {
        value.map_or(Json::Null, T::into)
    }
}

impl<T: Into<Json>> FromIterator<T> for Json {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Json {
        Json::List(items.into_iter().map(T::into).collect())
    }
}

impl<T: Into<Json>> From<Vec<T>> for Json {
    fn from(items: Vec<T>) -> Json {
        Json::from_iter(items)
    }
}

impl<T: Into<Json> + Clone> From<&[T]> for Json {
    fn from(items: &[T]) -> Json {
        Json::from_iter(items)
    }
}

impl<T: Into<Json>, const N: usize> From<[T; N]> for Json {
    fn from(items: [T; N]) -> Json {
        Json::from_iter(items)
    }
}

impl<A: Into<Json>, B: Into<Json>> From<(A, B)> for Json {
    fn from((first, second): (A, B)) -> Json {
        Json::List(vec![first.into(), second.into()])
    }
}

impl Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Json::Null => f.write_str("null"),
            Json::Bool(value) => write!(f, "{value}"),
            Json::Number(number) => f.write_str(number),
            Json::Text(text) => f.write_str(&quote(text)),
            Json::List(items) => {
                let items: Vec<String> = items.iter().map(Json::to_string).collect();
                write!(f, "[{}]", items.join(","))
            }
            Json::Object(members) => {
                let write = |(name, value): &(String, Json)| format!("{}:{value}", quote(name));
                let members: Vec<String> = members.iter().map(write).collect();
                write!(f, "{{{}}}", members.join(","))
            }
        }
    }
}

/// The text as a JSON string, quotes included.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '\0'..='\x1f' | '"' | '\\' => quoted += &format!("\\u{:04x}", c as u32),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// The text that is still to be read.
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn value(&mut self) -> Option<Json> {
        if self.take('{') {
            let mut members = Vec::new();
            while !self.take('}') {
                self.take('"');
                let name = self.string()?;
                self.take(':');
                members.push((name, self.value()?));
                self.take(',');
            }
            Some(Json::Object(members))
        } else if self.take('[') {
            let mut items = Vec::new();
            while !self.take(']') {
                items.push(self.value()?);
                self.take(',');
            }
            Some(Json::List(items))
        } else if self.take('"') {
            self.string().map(Json::Text)
        } else {
            match self.until(|byte| matches!(byte, b',' | b']' | b'}' | 0..=b' ')) {
                "" => None,
                "null" => Some(Json::Null),
                "true" => Some(Json::Bool(true)),
                "false" => Some(Json::Bool(false)),
                number => Some(Json::Number(number.to_owned())),
            }
        }
    }

    fn take(&mut self, wanted: char) -> bool {
        self.until(|byte| byte > b' ');
        let rest = self.0.strip_prefix(wanted);
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    /// Reads up to the first byte that stops it, or to the end.
    fn until(&mut self, stops: impl Fn(u8) -> bool) -> &'a str {
        let length = self.0.bytes().position(stops).unwrap_or(self.0.len());
        let (read, rest) = self.0.split_at(length);
        self.0 = rest;
        read
    }

    fn read(&mut self, bytes: usize) -> Option<&'a str> {
        let read = self.0.get(..bytes)?;
        self.0 = &self.0[bytes..];
        Some(read)
    }

    fn string(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            text += self.until(|byte| byte == b'"' || byte == b'\\');
            if self.read(1)? == "\"" {
                return Some(text);
            }
            match self.read(1)? {
                "b" => text.push('\x08'),
                "f" => text.push('\x0c'),
                "n" => text.push('\n'),
                "r" => text.push('\r'),
                "t" => text.push('\t'),
                "u" => text += &self.utf16()?,
                other => text += other,
            }
        }
    }

    /// Reads a whole run of `\u` escapes, as one character may take two.
    fn utf16(&mut self) -> Option<String> {
        let mut units = Vec::new();
        loop {
            units.push(u16::from_str_radix(self.read(4)?, 16).ok()?);
            match self.0.strip_prefix("\\u") {
                Some(rest) => self.0 = rest,
                None => return Some(String::from_utf16_lossy(&units)),
            }
        }
    }
}
