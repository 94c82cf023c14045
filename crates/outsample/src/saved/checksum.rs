//! A checksum of what some JSON says. Spacing, the order of keys and the spelling of numbers do not enter it.
//!
//! Text is hashed a byte at a time. From format 2 on, a string under the key `packed` is instead hashed by XXH64, which
//! takes 32 bytes a step, since such strings are nearly all of a large file.

use core_linalg::{hash_number, hash_word};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use twox_hash::XxHash64;

/// The kinds and fields that came with format 2, and that a reader of format 1 could not do without.
const NEWER_KEYS: [&str; 16] = [
    "backfill",
    "packed",
    "durations",
    "fences",
    "blend",
    "final",
    "filling",
    "every_level",
    "sides",
    "by_date",
    "fixed_effects",
    "fama_macbeth",
    "rate",
    "allowed",
    "weight_unit",
    "sorted",
];

/// Reading any JSON value as this type sums it by the rules of that format, without holding it.
#[derive(Clone, Copy)]
pub(super) struct Checksum<const VERSION: u64> {
    hash: u64,
    /// Whether it holds a packed string. If it does not, every format gives the same sum.
    pub has_packed: bool,
    /// Whether it has a key that format 1 lacks.
    pub is_newer: bool,
}

/// Where the hash of each kind of value starts.
enum Start {
    Null = 1,
    Boolean,
    Number,
    Text,
    List,
    Object,
}

impl<const VERSION: u64> Checksum<VERSION> {
    pub fn of_file(schemas: Self, model: Self) -> String {
        format!("{:016x}", hash_word(schemas.hash, model.hash))
    }

    fn plain(hash: u64) -> Self {
        Self {
            hash,
            has_packed: false,
            is_newer: false,
        }
    }
}

fn hash_text(text: &str) -> u64 {
    text.bytes()
        .map(u64::from)
        .fold(Start::Text as u64, hash_word)
}

impl<'de, const VERSION: u64> Deserialize<'de> for Checksum<VERSION> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Summing { is_packed: false }.deserialize(from)
    }
}

struct Summing<const VERSION: u64> {
    /// Whether the value is under the key `packed`, in a format that knows it.
    is_packed: bool,
}

impl<'de, const VERSION: u64> DeserializeSeed<'de> for Summing<VERSION> {
    type Value = Checksum<VERSION>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de, const VERSION: u64> Visitor<'de> for Summing<VERSION> {
    type Value = Checksum<VERSION>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Checksum::plain(hash_word(Start::Null as u64, 0)))
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Checksum::plain(hash_word(
            Start::Boolean as u64,
            value.into(),
        )))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Self::Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Self::Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Self::Value, E> {
        Ok(Checksum::plain(hash_word(
            hash_number(Start::Number as u64, value),
            0,
        )))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        let hash = if self.is_packed {
            XxHash64::oneshot(0, text.as_bytes())
        } else {
            hash_text(text)
        };
        Ok(Checksum {
            hash,
            has_packed: self.is_packed,
            is_newer: false,
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut list = Checksum::plain(Start::List as u64);
        while let Some(item) = items.next_element::<Self::Value>()? {
            list.hash = hash_word(list.hash, item.hash);
            list.has_packed |= item.has_packed;
            list.is_newer |= item.is_newer;
        }
        Ok(list)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut object = Checksum::plain(Start::Object as u64);
        while let Some(key) = entries.next_key::<Self::Value>()? {
            let value = entries.next_value_seed(Self {
                is_packed: VERSION >= 2 && key.hash == hash_text("packed"),
            })?;
            // A sum does not depend on the order of the keys.
            object.hash = object
                .hash
                .wrapping_add(hash_word(hash_word(key.hash, value.hash), 0));
            object.has_packed |= value.has_packed;
            object.is_newer |= value.is_newer
                || NEWER_KEYS
                    .into_iter()
                    .any(|newer| key.hash == hash_text(newer));
        }
        Ok(object)
    }
}
