//! Lists of column names that were split at commas, although a name may hold one.

/// The names, with each run of pieces joined again that is no name in pieces and is one whole.
pub fn rejoin_names(pieces: &[String], is_name: impl Fn(&str) -> bool) -> Vec<String> {
    // More commas than any header has in one name; the bound keeps a list of mistakes from taking quadratic time.
    const MOST_PIECES: usize = 32;
    let mut names = Vec::new();
    let mut rest = pieces;
    while !rest.is_empty() {
        let counts = || 1..=rest.len().min(MOST_PIECES);
        let fits = |count: &usize| is_name(&rest[..*count].join(","));
        // In "Revenue, total" the first piece may be a column too, and then the second is not.
        let leaves_a_name = |count: &usize| {
            *count == rest.len() || counts().any(|end| end > *count && is_name(&rest[*count..end].join(",")))
        };
        let count = counts().filter(fits).find(leaves_a_name).or_else(|| counts().rfind(fits)).unwrap_or(1);
        names.push(rest[..count].join(","));
        rest = &rest[count..];
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_joined_only_where_that_makes_names() {
        let rejoin = |list: &str| {
            let pieces: Vec<String> = list.split(',').map(str::to_owned).collect();
            rejoin_names(&pieces, |name| ["a", "b", "a,b", "a, net", "c, d, e"].contains(&name))
        };
        assert_eq!(rejoin("a,b"), ["a", "b"]);
        assert_eq!(rejoin("a, net,b,c, d, e"), ["a, net", "b", "c, d, e"]);
        assert_eq!(rejoin("a,typo,b"), ["a", "typo", "b"]);
    }
}
