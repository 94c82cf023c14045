//! pandas' periods, which are stored as a count from the one that holds the first day of 1970.

use super::date::{MICROS_PER_DAY, MONTHS, WEEKDAYS, midnight, show_date};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Frequency {
    /// This many months, in a year that ends with the month `last`, counted from 1.
    Months {
        length: i64,
        last: i64,
    },
    /// Weeks that end on this day, with Monday as 0.
    Weeks {
        last: i64,
    },
    BusinessDays,
    Nanoseconds(i64),
}

impl Frequency {
    /// From pandas' name, such as `M`, `Q-DEC`, `W-FRI` or `15min`. A multiple still counts in its unit.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = name.trim_start_matches(|character: char| character.is_ascii_digit());
        let (unit, anchor) = name.split_once('-').unwrap_or((name, ""));
        let find = |names: &[&str]| {
            names
                .iter()
                .position(|name| name[..3].eq_ignore_ascii_case(anchor))
                .map(|at| at as i64)
        };
        let last_month = find(&MONTHS).map_or(12, |month| month + 1);
        Some(match unit {
            "Y" | "A" | "YE" => Self::Months {
                length: 12,
                last: last_month,
            },
            "Q" | "QE" => Self::Months {
                length: 3,
                last: last_month,
            },
            "M" | "ME" => Self::Months {
                length: 1,
                last: 12,
            },
            "W" => Self::Weeks {
                last: find(&WEEKDAYS).unwrap_or(6),
            },
            "B" => Self::BusinessDays,
            "D" => Self::Nanoseconds(1000 * MICROS_PER_DAY),
            "h" | "H" => Self::Nanoseconds(3_600_000_000_000),
            "min" | "T" => Self::Nanoseconds(60_000_000_000),
            "s" | "S" => Self::Nanoseconds(1_000_000_000),
            "ms" | "L" => Self::Nanoseconds(1_000_000),
            "us" | "U" => Self::Nanoseconds(1_000),
            "ns" | "N" => Self::Nanoseconds(1),
            _ => return None,
        })
    }

    /// The microseconds from 1970 to the start of a period.
    pub(crate) fn start(self, ordinal: i64) -> Option<i64> {
        let day = match self {
            Self::Nanoseconds(tick) => {
                return (i128::from(ordinal) * i128::from(tick))
                    .div_euclid(1000)
                    .try_into()
                    .ok();
            }
            Self::Months { length, last } => {
                let month =
                    i32::try_from(ordinal.checked_mul(length)?.checked_add(last - 12)?).ok()?;
                return midnight(1970 + month.div_euclid(12), month.rem_euclid(12) + 1, 1);
            }
            // 1970 began on a Thursday, three days into week 1 of those that end on Sunday.
            Self::Weeks { last } => ordinal.checked_mul(7)?.checked_add((last + 1) % 7 - 10)?,
            Self::BusinessDays => {
                let from_monday = ordinal.checked_add(3)?;
                from_monday
                    .div_euclid(5)
                    .checked_mul(7)?
                    .checked_add(from_monday.rem_euclid(5) - 3)?
            }
        };
        day.checked_mul(MICROS_PER_DAY)
    }

    /// The period as pandas prints it.
    pub(crate) fn show(self, ordinal: i64) -> String {
        let Some(start) = self.start(ordinal) else {
            return String::new();
        };
        match self {
            Self::Months { length: 12, .. } => (1970 + ordinal).to_string(),
            Self::Months { length: 3, .. } => format!(
                "{}Q{}",
                1970 + ordinal.div_euclid(4),
                ordinal.rem_euclid(4) + 1
            ),
            Self::Months { .. } => format!(
                "{}-{:02}",
                1970 + ordinal.div_euclid(12),
                ordinal.rem_euclid(12) + 1
            ),
            Self::Weeks { .. } => {
                format!(
                    "{}/{}",
                    show_date(start, None),
                    show_date(start.saturating_add(6 * MICROS_PER_DAY), None)
                )
            }
            Self::BusinessDays | Self::Nanoseconds(_) => show_date(start, None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_start_where_pandas_says() {
        // Each is pd.Period("2024-05-15", freq): its ordinal, its start_time and its str.
        let cases = [
            ("Y-DEC", 54, "2024-01-01", "2024"),
            ("Y-MAR", 55, "2024-04-01", "2025"),
            ("Q-DEC", 217, "2024-04-01", "2024Q2"),
            ("Q-MAR", 220, "2024-04-01", "2025Q1"),
            ("M", 652, "2024-05-01", "2024-05"),
            ("W-SUN", 2838, "2024-05-13", "2024-05-13/2024-05-19"),
            ("W-FRI", 2837, "2024-05-11", "2024-05-11/2024-05-17"),
            ("W-MON", 2838, "2024-05-14", "2024-05-14/2024-05-20"),
            ("B", 14184, "2024-05-15", "2024-05-15"),
            ("D", 19858, "2024-05-15", "2024-05-15"),
        ];
        for (name, ordinal, start, shown) in cases {
            let frequency = Frequency::named(name).unwrap();
            assert_eq!(
                show_date(frequency.start(ordinal).unwrap(), None),
                start,
                "{name}"
            );
            assert_eq!(frequency.show(ordinal), shown);
        }
    }
}
