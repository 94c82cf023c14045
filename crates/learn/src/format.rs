//! Numbers and lists of names, as a person wants to read them.

/// The most names that a sentence spells out.
const NAMES_SHOWN: usize = 6;

/// A whole number as it is; any other to four significant digits, and to one decimal from 1000 up.
///
/// ```
/// use learn::format_number;
///
/// assert_eq!([56.0, 0.123456, -39.541, 2233.25, 1.5e-7].map(format_number), ["56", "0.1235", "-39.54", "2233.2", "1.500e-7"]);
/// ```
pub fn format_number(value: f64) -> String {
    let size = value.abs();
    if value.fract() == 0.0 && size < 1e9 {
        format!("{}", value + 0.0)
    } else if (1e-4..1e9).contains(&size) {
        let decimals = (3.0 - size.log10().floor()).max(1.0) as usize;
        format!("{value:.decimals$}")
    } else {
        format!("{value:.3e}")
    }
}

/// The names as a phrase, cut short when there are many; `None` when there are none.
pub fn list_names(names: &[impl AsRef<str>]) -> Option<String> {
    let mut parts: Vec<String> = names
        .iter()
        .take(NAMES_SHOWN)
        .map(|name| format!("`{}`", name.as_ref()))
        .collect();
    if names.len() > NAMES_SHOWN {
        parts.push(format!("{} more", names.len() - NAMES_SHOWN));
    }
    let last = parts.pop()?;
    Some(if parts.is_empty() {
        last
    } else {
        format!("{} and {last}", parts.join(", "))
    })
}
