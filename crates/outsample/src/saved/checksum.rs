//! A checksum of what some JSON says. Spacing, the order of keys and the spelling of numbers do not enter it.

use core_linalg::{hash_number, hash_word};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

/// Reading any JSON value as this type sums it, without holding it.
#[derive(Clone, Copy)]
pub(super) struct Checksum(u64);

/// Where the hash of each kind of value starts.
enum Start {
    Null = 1,
    Boolean,
    Number,
    Text,
    List,
    Object,
}

impl Checksum {
    pub fn of_file(schemas: Self, model: Self) -> String {
        format!("{:016x}", hash_word(schemas.0, model.0))
    }
}

impl<'de> Deserialize<'de> for Checksum {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Summing).map(Self)
    }
}

struct Summing;

impl<'de> Visitor<'de> for Summing {
    type Value = u64;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<u64, E> {
        Ok(hash_word(Start::Null as u64, 0))
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<u64, E> {
        Ok(hash_word(Start::Boolean as u64, value.into()))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<u64, E> {
        self.visit_f64(value as f64)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<u64, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<u64, E> {
        Ok(hash_word(hash_number(Start::Number as u64, value), 0))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<u64, E> {
        Ok(text.bytes().map(u64::from).fold(Start::Text as u64, hash_word))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<u64, A::Error> {
        let mut hash = Start::List as u64;
        while let Some(Checksum(item)) = items.next_element()? {
            hash = hash_word(hash, item);
        }
        Ok(hash)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<u64, A::Error> {
        let mut sum = Start::Object as u64;
        while let Some((Checksum(key), Checksum(value))) = entries.next_entry()? {
            sum = sum.wrapping_add(hash_word(hash_word(key, value), 0));
        }
        Ok(sum)
    }
}
