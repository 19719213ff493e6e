//! Matches the names in a file of weights with those in the code.

use std::collections::HashMap;

/// For each of the names `wanted`, its place among those `found`. Fails unless both lists have the
/// same names, once each. `what` says what they name.
pub fn places<'a>(
    what: &str,
    wanted: &[impl AsRef<str>],
    found: impl Iterator<Item = &'a str>,
) -> Result<Vec<usize>, String> {
    let mut unused = HashMap::new();
    for (place, name) in found.enumerate() {
        if unused.insert(name, place).is_some() {
            return Err(format!("the {what} `{name}` is there twice"));
        }
    }
    let place =
        |name| (unused.remove(name)).ok_or_else(|| format!("the {what} `{name}` is missing"));
    let places = wanted
        .iter()
        .map(AsRef::as_ref)
        .map(place)
        .collect::<Result<_, _>>()?;
    match unused.keys().min() {
        Some(name) => Err(format!("the {what} `{name}` is unknown")),
        None => Ok(places),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_must_match_one_to_one() {
        let find = |found: &str| places("feature", &["a", "b"], found.split(' '));
        assert_eq!(find("b a"), Ok(vec![1, 0]));
        assert_eq!(find("a").unwrap_err(), "the feature `b` is missing");
        assert_eq!(find("a b c").unwrap_err(), "the feature `c` is unknown");
        assert_eq!(find("a b a").unwrap_err(), "the feature `a` is there twice");
    }
}
