//! Breaks text into lines, measured in terminal columns.
//!
//! Invariant: a number is never split, so a line overruns only when a single number or character does.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Breaks at spaces, and inside a word only when it is wider than a whole line.
pub(super) fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for word in text.split(' ') {
        let pieces = if word.width() > width {
            pieces(word)
        } else {
            vec![word]
        };
        for (i, piece) in pieces.into_iter().enumerate() {
            let space = if i == 0 && !line.is_empty() { " " } else { "" };
            if line.is_empty() || line.width() + space.len() + piece.width() <= width {
                line.extend([space, piece]);
            } else {
                lines.push(std::mem::replace(&mut line, piece.to_owned()));
            }
        }
    }
    lines.extend((!line.is_empty()).then_some(line));
    lines
}

/// The least width at which [`wrap`] does not overrun.
pub(super) fn narrowest(text: &str) -> usize {
    text.split(' ')
        .flat_map(pieces)
        .map(str::width)
        .max()
        .unwrap_or(0)
}

/// The least width at which [`wrap`] breaks no word.
pub(super) fn widest_word(text: &str) -> usize {
    text.split(' ').map(str::width).max().unwrap_or(0)
}

/// Splits a word into numbers and single characters, each with its combining marks.
fn pieces(mut word: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(first) = word.chars().next() {
        let run = leading(word, |c| c.is_ascii_digit() || ".,+-−eE%".contains(c));
        let base = if run.contains(|c: char| c.is_ascii_digit()) {
            run.len()
        } else {
            first.len_utf8()
        };
        let marks = leading(&word[base..], |c| c.width() == Some(0));
        let (piece, rest) = word.split_at(base + marks.len());
        pieces.push(piece);
        word = rest;
    }
    pieces
}

fn leading(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !belongs(c)).unwrap_or(text.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_stay_whole_when_they_can() {
        assert_eq!(wrap("one two three four", 9), ["one two", "three", "four"]);
    }

    #[test]
    fn a_long_word_breaks_around_its_numbers() {
        assert_eq!(wrap("λ=−1.25e-10;x", 4), ["λ=", "−1.25e-10", ";x"]);
    }

    #[test]
    fn wide_characters_count_twice_and_marks_stay_attached() {
        assert_eq!(wrap("市盈率倒数", 5), ["市盈", "率倒", "数"]);
        assert_eq!(wrap("σ\u{302}σ\u{302}", 1), ["σ\u{302}", "σ\u{302}"]);
    }
}
