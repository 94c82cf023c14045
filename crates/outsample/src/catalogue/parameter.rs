//! Options as data: what each is called, what it means, and which values it takes.
//!
//! Every front end reads these tables, so that none has a rule or a default of its own.

use serde_json::Value;

/// A specification that makes no sense, whatever the data. The message names options as [`Spelling`](risk::Spelling) expects.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

impl Usage {
    /// An error with this message, if the fault holds.
    ///
    /// # Errors
    /// If it does.
    pub fn refuse(holds: bool, message: &str) -> Result<(), Self> {
        if holds {
            Err(Self(message.to_owned()))
        } else {
            Ok(())
        }
    }
}

/// One option of a model or of a job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    /// Its words, joined by hyphens or underscores.
    words: &'static str,
    /// What it does.
    pub help: &'static str,
    /// What stands for its value in a synopsis, such as `COL`.
    pub placeholder: &'static str,
    /// The values that it takes.
    pub domain: Domain,
    /// Whether it takes a list of them.
    pub is_list: bool,
    /// The value that it has when it is left out, as text. Without one, the help says what happens.
    pub default: Option<&'static str>,
    /// The value that it has when it is given bare, as text.
    pub when_bare: Option<&'static str>,
}

/// A set of values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Domain {
    /// On or off.
    Flag,
    /// Any text, such as a column's name.
    Text,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Any finite number.
    Finite,
    /// Zero or more.
    NonNegative,
    /// Zero or more, or the word `auto`.
    NonNegativeOrAuto,
    /// Above zero.
    Positive,
    /// From 0 to 1.
    Share,
    /// Between 0 and 1, without either.
    Fraction,
    /// A whole number from the first to the second.
    Whole(u64, u64),
    /// A whole number of at least this, or a [span of time](span_seconds).
    Extent(u64),
}

/// The seconds in a span of time such as `90min`, `20d` or `2y`. Months and years are rounded up to whole days.
pub fn span_seconds(text: &str) -> Option<u64> {
    const DAY: u64 = 86_400;
    let (digits, unit) = text.trim().split_at(
        text.trim()
            .find(|character: char| !character.is_ascii_digit())?,
    );
    let count = u64::from(digits.parse::<u32>().ok().filter(|&count| count > 0)?);
    Some(match unit {
        "s" => count,
        "min" => 60 * count,
        "h" => 3600 * count,
        "d" => DAY * count,
        "w" => 7 * DAY * count,
        // Four years have 1461 days.
        "mo" => DAY * (1461 * count).div_ceil(48),
        "y" => DAY * (1461 * count).div_ceil(4),
        _ => return None,
    })
}

impl Domain {
    /// A whole number of at least 1.
    pub const COUNT: Self = Self::Whole(1, u64::MAX);
    /// Any whole number.
    pub const NATURAL: Self = Self::Whole(0, u64::MAX);

    /// One value, from its text.
    ///
    /// # Errors
    /// What to give instead.
    pub fn parse(self, text: &str) -> Result<Value, String> {
        let value = match self {
            Self::Text | Self::Choice(_) => Value::from(text),
            Self::NonNegativeOrAuto if text == "auto" => Value::from(text),
            Self::Flag => text.parse::<bool>().map_or(Value::Null, Value::from),
            Self::Whole(..) => text.trim().parse::<u64>().map_or(Value::Null, Value::from),
            Self::Extent(_) => text
                .trim()
                .parse::<u64>()
                .map_or(Value::from(text), Value::from),
            _ => text.trim().parse::<f64>().map_or(Value::Null, Value::from),
        };
        if self.holds(&value) {
            Ok(value)
        } else {
            Err(self.advice())
        }
    }

    fn holds(self, value: &Value) -> bool {
        let number = |holds: fn(f64) -> bool| value.as_f64().is_some_and(holds);
        match self {
            Self::Flag => value.is_boolean(),
            Self::Extent(least) => {
                Self::Whole(least, u64::MAX).holds(value)
                    || value.as_str().and_then(span_seconds).is_some()
            }
            Self::Text => value.is_string(),
            Self::Choice(words) => value.as_str().is_some_and(|word| words.contains(&word)),
            Self::Finite => value.is_number(),
            Self::NonNegative => number(|value| value >= 0.0),
            Self::NonNegativeOrAuto => value == "auto" || Self::NonNegative.holds(value),
            Self::Positive => number(|value| value > 0.0),
            Self::Share => number(|value| (0.0..=1.0).contains(&value)),
            Self::Fraction => number(|value| value > 0.0 && value < 1.0),
            Self::Whole(least, most) => value
                .as_u64()
                .is_some_and(|value| (least..=most).contains(&value)),
        }
    }

    fn advice(self) -> String {
        let wanted = match self {
            Self::Flag => "true or false",
            Self::Text => "text",
            Self::Choice(words) => return format!("give one of {}", words.join(", ")),
            Self::Finite => "a finite number",
            Self::NonNegative => "a finite number that is not negative",
            Self::NonNegativeOrAuto => "`auto`, or a number that is not negative",
            Self::Positive => "a finite number above 0",
            Self::Share => "a number from 0 to 1",
            Self::Fraction => "a number between 0 and 1",
            Self::Extent(least) => {
                return format!(
                    "give a whole number of at least {least}, or a span such as 20d, in s, min, h, d, w, mo or y"
                );
            }
            Self::Whole(least, u64::MAX) => {
                return format!("give a whole number of at least {least}");
            }
            Self::Whole(least, most) => {
                return format!("give a whole number from {least} to {most}");
            }
        };
        format!("give {wanted}")
    }
}

impl Parameter {
    /// An option that takes one value.
    pub const fn one(
        words: &'static str,
        placeholder: &'static str,
        domain: Domain,
        help: &'static str,
    ) -> Self {
        Self {
            words,
            help,
            placeholder,
            domain,
            is_list: false,
            default: None,
            when_bare: None,
        }
    }

    /// An option that takes a list. For a model's number, a list is the values to tune over.
    pub const fn list(
        words: &'static str,
        placeholder: &'static str,
        domain: Domain,
        help: &'static str,
    ) -> Self {
        Self {
            is_list: true,
            ..Self::one(words, placeholder, domain, help)
        }
    }

    /// An option that is on or off.
    pub const fn flag(words: &'static str, help: &'static str) -> Self {
        Self::one(words, "", Domain::Flag, help)
    }

    /// The same option with a default.
    pub const fn or(self, default: &'static str) -> Self {
        Self {
            default: Some(default),
            ..self
        }
    }

    /// The same option with a value for when it is given bare.
    pub const fn bare(self, value: &'static str) -> Self {
        Self {
            when_bare: Some(value),
            ..self
        }
    }

    /// Its name, such as `min-leaf`.
    pub fn name(&self) -> String {
        self.words.replace('_', "-")
    }

    /// Its help, with any default.
    pub fn full_help(&self) -> String {
        let default = self.default.map(|default| format!(" (default: {default})"));
        format!("{}{}", self.help.trim(), default.unwrap_or_default())
    }

    /// A loosely typed value, as a dynamic language gives it, made into what [`Parameter::checked`] expects. Text is read as
    /// it is on a command line, a number or truth value may name a column or a level, and `true` is the option given bare.
    pub fn loosened(&self, value: &Value) -> Value {
        let parse = |text: &str| self.domain.parse(text).unwrap_or_else(|_| text.into());
        let one = |value: &Value| match (value, self.when_bare) {
            (Value::String(text), _) => parse(text),
            (Value::Number(_) | Value::Bool(_), _) if self.domain == Domain::Text => {
                value.to_string().into()
            }
            (Value::Bool(true), Some(bare)) => parse(bare),
            (Value::Bool(false), Some(_)) => Value::Null,
            _ => value.clone(),
        };
        match value {
            Value::String(text) if self.is_list => text.split(',').map(parse).collect(),
            Value::Array(values) => values.iter().map(one).collect(),
            single => one(single),
        }
    }

    /// The value, checked; for an option that takes a list, always as a list.
    ///
    /// # Errors
    /// If it is not in the domain.
    pub fn checked(&self, value: &Value) -> Result<Value, Usage> {
        let values = match value {
            Value::Array(values) if self.is_list && !values.is_empty() => &values[..],
            single => std::slice::from_ref(single),
        };
        match values.iter().find(|value| !self.domain.holds(value)) {
            Some(value) => Err(Usage(format!(
                "⟨{}⟩ cannot be {value}; {}",
                self.name(),
                self.domain.advice()
            ))),
            None if self.is_list => Ok(values.into()),
            None => Ok(value.clone()),
        }
    }
}
