//! Help with a name that is none of the known ones.

/// The known name that `name` is most likely a misspelling of.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
    let distances = known
        .into_iter()
        .map(|known| (strsim::osa_distance(&name, known), known));
    let (distance, known) = distances.min()?;
    (distance <= known.len().div_ceil(4).min(known.len() - 1)).then_some(known)
}

/// Says that `name` is unknown, and gives the choices.
pub fn unknown(what: &str, name: &str, known: &[&str]) -> String {
    let guess = closest(name, known.iter().copied());
    let guess = guess.map_or(String::new(), |guess| format!(" (did you mean `{guess}`?)"));
    let choices = known.join(", ");
    format!("unknown {what} `{name}`{guess}: choose from {choices}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_is_named_and_a_far_one_is_not() {
        let known = ["road", "park", "x"];
        assert_eq!(closest("Roads", known), Some("road"));
        assert_eq!(closest("X", known), Some("x"));
        assert_eq!(closest("z", known), None);
        assert_eq!(closest("depth", known), None);
    }
}
