//! Enough JSON for the protocol.

use std::iter::Peekable;
use std::ops::Index;
use std::str::Chars;

/// A JSON value. A member that is missing reads as null.
#[derive(Clone, Debug)]
pub enum Json {
    Null,
    /// A string, or a number or boolean as it was written.
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn parse(line: &str) -> Option<Json> {
        Parser(line.chars().peekable()).value()
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Json::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A number or a boolean.
    pub fn value<T: std::str::FromStr>(&self) -> Option<T> {
        self.text()?.parse().ok()
    }

    /// A list of strings, as one.
    pub fn joined(&self) -> Option<String> {
        match self {
            Json::List(items) => items.iter().map(Json::text).collect(),
            _ => None,
        }
    }
}

impl Index<&str> for Json {
    type Output = Json;

    fn index(&self, name: &str) -> &Json {
        let Json::Object(members) = self else {
            return &Json::Null;
        };
        let member = members.iter().find(|member| member.0 == name);
        member.map_or(&Json::Null, |member| &member.1)
    }
}

/// The text as a JSON string, quotes included.
pub fn quote(text: &str) -> String {
    let escape = |c| match c {
        '\0'..='\x1f' | '"' | '\\' => format!("\\u{:04x}", c as u32),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

struct Parser<'a>(Peekable<Chars<'a>>);

impl Parser<'_> {
    fn value(&mut self) -> Option<Json> {
        if self.take('{') {
            let mut members = Vec::new();
            while !self.take('}') {
                let name = self.value()?.text()?.to_owned();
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
            let next = || self.0.next_if(|&c| !",]} \t\r".contains(c));
            let word: String = std::iter::from_fn(next).collect();
            match word.as_str() {
                "" => None,
                "null" => Some(Json::Null),
                _ => Some(Json::Text(word)),
            }
        }
    }

    fn take(&mut self, wanted: char) -> bool {
        while self.0.next_if(char::is_ascii_whitespace).is_some() {}
        self.0.next_if_eq(&wanted).is_some()
    }

    fn string(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.0.next()? {
                '"' => return Some(text),
                '\\' => text.push(self.escaped()?),
                c => text.push(c),
            }
        }
    }

    fn escaped(&mut self) -> Option<char> {
        Some(match self.0.next()? {
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'u' => {
                let digits: String = self.0.by_ref().take(4).collect();
                char::from_u32(u32::from_str_radix(&digits, 16).ok()?).unwrap_or('?')
            }
            c => c,
        })
    }
}
