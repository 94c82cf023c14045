//! The names of columns and of options, as users write them.

/// How a front end writes an option.
///
/// A library's message names one in angle brackets, with any value after a space: `⟨missing impute⟩`.
///
/// ```
/// use learn::Spelling;
///
/// assert_eq!(Spelling::Flags.spell("use ⟨test-fraction 0.2⟩"), "use --test-fraction 0.2");
/// assert_eq!(Spelling::Keywords.spell("use ⟨missing impute⟩ or ⟨drop⟩"), "use missing=\"impute\" or drop=");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// As on a command line.
    Flags,
    /// As the keyword arguments of a function.
    Keywords,
}

impl Spelling {
    /// The keyword for an option such as `min-leaf`. Python reserves the word `lambda`.
    pub fn keyword(name: &str) -> String {
        match name {
            "lambda" => "lambda_".to_owned(),
            _ => name.replace('-', "_"),
        }
    }

    /// The message with its options written in this way.
    pub fn spell(self, message: &str) -> String {
        let mut pieces = message.split('⟨');
        let mut spelled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece
                .split_once('⟩')
                .and_then(|(option, rest)| Some((self.option(option)?, rest)))
            {
                Some((option, rest)) => spelled.extend([&option, rest]),
                None => spelled.extend(["⟨", piece]),
            }
        }
        spelled
    }

    fn option(self, option: &str) -> Option<String> {
        let (name, value) = option.split_once(' ').unwrap_or((option, ""));
        if name.is_empty()
            || !name
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        {
            return None;
        }
        Some(match self {
            Self::Flags => format!("--{option}"),
            Self::Keywords if name == "save" => "save()".to_owned(),
            Self::Keywords if name == "all" => "all=True".to_owned(),
            Self::Keywords if value.is_empty() || value.parse::<f64>().is_ok() => {
                format!("{}={value}", Self::keyword(name))
            }
            Self::Keywords => format!("{}={value:?}", Self::keyword(name)),
        })
    }
}

/// Names that were split at commas, with each run of pieces joined again that is no name in pieces and is one whole.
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
            *count == rest.len()
                || counts().any(|end| end > *count && is_name(&rest[*count..end].join(",")))
        };
        let count = counts()
            .filter(fits)
            .find(leaves_a_name)
            .or_else(|| counts().rfind(fits))
            .unwrap_or(1);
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
            rejoin_names(&pieces, |name| {
                ["a", "b", "a,b", "a, net", "c, d, e"].contains(&name)
            })
        };
        assert_eq!(rejoin("a,b"), ["a", "b"]);
        assert_eq!(rejoin("a, net,b,c, d, e"), ["a, net", "b", "c, d, e"]);
        assert_eq!(rejoin("a,typo,b"), ["a", "typo", "b"]);
    }
}
