//! Arrow record batches that are already in memory.

use arrow_array::RecordBatch;
use rayon::prelude::*;

use super::declared::Declared;
use super::{Scan, Visitor, Want, arrays};
use crate::Error;

#[derive(Debug)]
pub(crate) struct RecordBatches {
    batches: Vec<RecordBatch>,
    pub(super) declared: Vec<Declared>,
    pub(super) header: Vec<String>,
    pub(super) rows: usize,
}

impl RecordBatches {
    pub(super) fn new(name: &str, batches: Vec<RecordBatch>) -> Result<Self, Error> {
        let schema = batches
            .first()
            .ok_or_else(|| Error::Empty {
                file: name.to_owned(),
            })?
            .schema();
        if let Some(other) = batches
            .iter()
            .position(|batch| batch.schema_ref().fields() != schema.fields())
        {
            return Err(Error::PartsDiffer {
                first: format!("batch 1 of {name}"),
                second: format!("batch {}", other + 1),
                difference: "their schemas".to_owned(),
            });
        }
        Ok(Self {
            declared: schema
                .fields()
                .iter()
                .map(|field| Declared::of(field))
                .collect(),
            header: schema
                .fields()
                .iter()
                .map(|field| field.name().clone())
                .collect(),
            rows: batches.iter().map(RecordBatch::num_rows).sum(),
            batches,
        })
    }

    pub(super) fn scan(&self, wants: &mut [Want], visit: &mut Visitor<'_>) {
        let mut first = 1;
        for batch in &self.batches {
            let convert = |(column, &want): (usize, &Want)| {
                (want != Want::Nothing).then(|| {
                    arrays::cells(batch.column(column).clone(), &self.declared[column], want)
                })
            };
            let columns = wants.par_iter().enumerate().map(convert).collect();
            let lines = (first..first + batch.num_rows()).collect();
            first += batch.num_rows();
            if visit(
                Scan {
                    columns,
                    lines,
                    empty_lines: Vec::new(),
                },
                wants,
            )
            .is_break()
            {
                return;
            }
        }
    }
}
