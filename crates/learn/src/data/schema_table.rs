//! Writing each schema once. Every member of an ensemble holds the same one, which can dwarf all the rest.
//!
//! serde has no place for a table that a whole file shares, so the table is lent to this thread for one call. Within
//! that call a schema is its position in the table, and anywhere else it is written out.

use std::cell::RefCell;

use crate::Schema;

thread_local! {
    static TABLE: RefCell<Option<Vec<Schema>>> = const { RefCell::new(None) };
}

/// Puts back the table that was there before, even after a panic.
struct Loan(Option<Vec<Schema>>);

impl Drop for Loan {
    fn drop(&mut self) {
        TABLE.set(self.0.take());
    }
}

/// Runs `work`, which writes or reads models whose schemas are positions in `table`. Writing adds any that it lacks.
pub fn with_schema_table<T>(table: &mut Vec<Schema>, work: impl FnOnce() -> T) -> T {
    let _loan = Loan(TABLE.replace(Some(std::mem::take(table))));
    let result = work();
    *table = TABLE.take().unwrap_or_default();
    result
}

/// The schema's position, if there is a table.
pub(crate) fn position(schema: &Schema) -> Option<usize> {
    TABLE.with_borrow_mut(|table| {
        let table = table.as_mut()?;
        table.iter().position(|known| known == schema).or_else(|| {
            table.push(schema.clone());
            Some(table.len() - 1)
        })
    })
}

pub(crate) fn is_lent() -> bool {
    TABLE.with_borrow(Option::is_some)
}

pub(crate) fn at(position: usize) -> Option<Schema> {
    TABLE.with_borrow(|table| table.as_ref()?.get(position).cloned())
}
