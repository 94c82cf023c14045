//! Bulky parts of a saved model, as postcard bytes in one base64 string.
//!
//! Invariant: every number comes back with the bits that it had.

use std::fmt;
use std::marker::PhantomData;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::{self, DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

/// A value that is saved as a string. Its key must be `packed`, which is what marks a file as format 2.
pub(crate) struct Packed<T>(pub T);

impl<T: Serialize> Serialize for Packed<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let bytes = postcard::to_stdvec(&self.0).map_err(ser::Error::custom)?;
        to.serialize_str(&STANDARD.encode(bytes))
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Packed<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_str(Unpacker(PhantomData))
    }
}

struct Unpacker<T>(PhantomData<T>);

impl<T: DeserializeOwned> Visitor<'_> for Unpacker<T> {
    type Value = Packed<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a base64 string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Packed<T>, E> {
        let bytes = STANDARD.decode(text).map_err(E::custom)?;
        match postcard::take_from_bytes(&bytes).map_err(E::custom)? {
            (value, []) => Ok(Packed(value)),
            _ => Err(E::custom("a packed part has bytes left over")),
        }
    }
}

/// A list of doubles. Recorded data have few decimal digits, as do the midpoints between them, and postcard writes
/// small integers in few bytes, so such numbers take about four bytes in place of eight.
#[derive(Serialize, Deserialize)]
pub(crate) enum Numbers {
    /// All are counts.
    Whole(Vec<u32>),
    /// Each code is `digits × 128 + places × 8 + offset + 3`, for the double that is `offset` steps from the one nearest
    /// to `digits / 10^places`. The code [`VERBATIM`] stands for the next of the `others`.
    Decimal { codes: Vec<i64>, others: Vec<f64> },
    /// Too few are short decimals to pay for the codes.
    Doubles(Vec<f64>),
}

/// Each is exact as a double, so dividing by one rounds correctly on every processor.
const POWERS_OF_TEN: [f64; 16] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
];

/// The midpoint of two decimals of one sign is within this many doubles of the decimal midpoint.
const MAX_OFFSET: i64 = 3;

/// Its offset would be 4, so it is no number's code.
const VERBATIM: i64 = 7;

/// From 2⁴¹ on, a code takes the eight bytes that the double would.
const MAX_DIGITS: f64 = (1_u64 << 41) as f64;

impl Numbers {
    pub fn pack(values: &[f64]) -> Self {
        if values
            .iter()
            .all(|&value| f64::from(value as u32).to_bits() == value.to_bits())
        {
            return Self::Whole(values.iter().map(|&value| value as u32).collect());
        }
        let mut codes = Vec::with_capacity(values.len());
        let mut others = Vec::new();
        for &value in values {
            let code = encode(value).unwrap_or(VERBATIM);
            if code == VERBATIM {
                others.push(value);
            }
            codes.push(code);
        }
        // A code saves about four bytes, and each of the others costs one more.
        if 4 * (values.len() - others.len()) < others.len() {
            return Self::Doubles(values.to_vec());
        }
        Self::Decimal { codes, others }
    }

    /// The numbers, which are all finite.
    pub fn unpack(self) -> Result<Vec<f64>, String> {
        let values: Vec<f64> = match self {
            Self::Whole(counts) => counts.into_iter().map(f64::from).collect(),
            Self::Doubles(values) => values,
            Self::Decimal { codes, others } => {
                let mut others = others.into_iter();
                let value = |code| {
                    if code == VERBATIM {
                        others.next().unwrap_or(f64::NAN)
                    } else {
                        decode(code)
                    }
                };
                codes.into_iter().map(value).collect()
            }
        };
        match core_linalg::first_non_finite(&values) {
            None => Ok(values),
            Some(_) => Err("a packed number is missing or not finite".to_owned()),
        }
    }
}

fn encode(value: f64) -> Option<i64> {
    for (places, power) in (0..).zip(POWERS_OF_TEN) {
        let scaled = value * power;
        if scaled.abs() >= MAX_DIGITS {
            break;
        }
        let digits = (scaled + 0.5_f64.copysign(scaled)) as i64;
        let offset = value
            .to_bits()
            .wrapping_sub((digits as f64 / power).to_bits()) as i64;
        if (-MAX_OFFSET..=MAX_OFFSET).contains(&offset) {
            return Some(digits * 128 + places * 8 + offset + MAX_OFFSET);
        }
    }
    None
}

fn decode(code: i64) -> f64 {
    let nearest = (code >> 7) as f64 / POWERS_OF_TEN[(code >> 3 & 15) as usize];
    f64::from_bits(
        nearest
            .to_bits()
            .wrapping_add_signed((code & 7) - MAX_OFFSET),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn round_trip(values: &[f64]) -> usize {
        let bytes = postcard::to_stdvec(&Numbers::pack(values)).unwrap();
        let found = postcard::from_bytes::<Numbers>(&bytes)
            .unwrap()
            .unpack()
            .unwrap();
        assert!(
            found
                .iter()
                .map(|value| value.to_bits())
                .eq(values.iter().map(|value| value.to_bits()))
        );
        bytes.len()
    }

    proptest! {
        #[test]
        fn any_finite_number_keeps_its_bits(
            bits: u64,
            digits: i32,
            places in 0..18,
            offset in -5..=5_i64,
        ) {
            let decimal = f64::from(digits) / 10_f64.powi(places);
            let near = f64::from_bits(decimal.to_bits().wrapping_add_signed(offset));
            let values = [
                f64::from_bits(bits),
                decimal,
                near,
                -0.0,
                5e-324,
                f64::MAX,
                f64::from(digits),
            ];
            let values: Vec<f64> = values
                .into_iter()
                .filter(|value| value.is_finite())
                .collect();
            round_trip(&values);
            values.iter().for_each(|&value| _ = round_trip(&[value]));
        }
    }

    #[test]
    fn counts_take_a_byte_and_midpoints_of_five_digits_take_four() {
        let recorded = |i: u32| f64::from(10_000 + 37 * i) / 1e4;
        let midpoints: Vec<f64> = (0..1000)
            .map(|i| recorded(i).midpoint(recorded(i + 1)))
            .collect();
        // The rest is a byte for the variant, and the lists' lengths.
        assert_eq!(round_trip(&midpoints), 4 * 1000 + 4);
        assert_eq!(round_trip(&[3.0; 1000]), 1000 + 3);
    }
}
