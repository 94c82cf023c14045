//! Keeps users' text from acting on the terminal or spreadsheet that shows it.

use std::borrow::Cow;

/// Spells out control characters, line breaks and bidirectional overrides, which could otherwise move the cursor or
/// reorder the text around them. Applying it twice changes nothing more.
///
/// ```
/// assert_eq!(report::visible("a\x1b[2J\nb\u{202e}"), r"a\u{1b}[2J\nb\u{202e}");
/// assert_eq!(report::visible("收益率 λ²"), "收益率 λ²");
/// ```
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(acts_on_display) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if acts_on_display(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    Cow::Owned(shown)
}

fn acts_on_display(character: char) -> bool {
    // Direction marks; then line and paragraph separators, embeddings and overrides; then isolates.
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Puts an apostrophe before a CSV text cell that a spreadsheet would run as a formula. Plain numbers and a lone
/// sign stay as they are. Quoting is left to the CSV writer.
///
/// ```
/// assert_eq!(report::spreadsheet_safe("=1+1"), "'=1+1");
/// assert_eq!(report::spreadsheet_safe("-1"), "-1");
/// ```
pub fn spreadsheet_safe(cell: &str) -> Cow<'_, str> {
    // Spreadsheets may trim a cell before reading it, and East Asian ones accept the full-width signs.
    let content = cell.trim();
    let opens_formula = content.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_inert = matches!(content, "+" | "-") || content.parse().is_ok_and(f64::is_finite);
    if opens_formula && !is_inert {
        Cow::Owned(format!("'{cell}"))
    } else {
        Cow::Borrowed(cell)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_defused() {
        for cell in [
            "=1+1", "+cmd", "@x", "-x", "-1+1", "-inf", " =A1", "\t=A1", "\r@x", "＝1", "=1",
        ] {
            assert_eq!(spreadsheet_safe(cell), format!("'{cell}"));
        }
    }

    #[test]
    fn numbers_and_ordinary_text_are_untouched() {
        for cell in [
            "-1",
            "+2.5",
            "-1e-3",
            "-.5",
            "",
            "-",
            "+",
            "a=b",
            "2024-01-31",
            "收益",
        ] {
            assert_eq!(spreadsheet_safe(cell), cell);
        }
    }

    #[test]
    fn visible_text_is_printable_and_stable() {
        let shown = visible("\0\t\r\x7f\u{9b}\u{2028}\u{2066}");
        assert_eq!(shown, r"\u{0}\t\r\u{7f}\u{9b}\u{2028}\u{2066}");
        assert_eq!(visible(&shown), shown);
    }
}
