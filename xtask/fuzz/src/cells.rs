//! A cell is read or refused, the quick way agrees with the full one, and a number reads back from its spelling.

use crate::spelling::*;

pub fn check(text: &str) {
    let cell = trim(text);
    let [point, comma] = [Mark::Point, Mark::Comma].map(|mark| {
        let number = parse_number(cell, mark);
        if let Some(quick) = plain_number(text.as_bytes(), mark) {
            let is_same = number.is_some_and(|full| full.value == quick && !full.is_percentage);
            assert!(
                is_same || (quick.is_nan() && is_missing(cell)),
                "{quick} is not {number:?}"
            );
        }
        number.map(|number| number.value)
    });
    let marks = Marks {
        point: point.is_some(),
        comma: comma.is_some(),
    };
    assert_eq!(is_number(cell), marks.point || marks.comma);
    assert_eq!(mark_of(cell).is_some(), marks.point != marks.comma);
    for value in point.into_iter().chain(comma) {
        assert!(!value.is_nan() && !is_missing_quantity(cell) && !is_total(cell));
        assert_eq!(
            parse_number(&show_number(value), Mark::Point).map(|again| again.value),
            Some(value)
        );
    }
    if let Some(whole) = cell
        .parse::<i64>()
        .ok()
        .map(|whole| whole as f64)
        .filter(|whole| whole.abs() < EXACT_INTEGERS)
    {
        assert_eq!((point, comma), (Some(whole), Some(whole)));
    }
    assert!(
        !is_zero_padded(cell) || plain_number(cell.as_bytes(), Mark::Point).is_none(),
        "a code lost its zeros"
    );
    assert!(level_key(cell).len() <= name_key(cell).len());
}
