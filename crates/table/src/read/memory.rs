//! Tables that are already in memory. Their rows count from 0, as the caller's own program counts them.

use arrow_array::RecordBatch;
use rayon::prelude::*;
use risk::LentMatrix;

use super::declared::pandas_index;
use super::record_batches::RecordBatches;
use super::{Batches, Contents, Rest};
use crate::column::LentColumn;
use crate::{Error, Format, Table, limits};

/// An Arrow field whose metadata has this entry is a key: it may order the rows or tie them together, and is never a predictor.
pub const KEY_MARK: &str = "outsample.key";

pub(crate) fn from_batches(
    name: &str,
    batches: Vec<RecordBatch>,
    format: &Format,
) -> Result<Table, Error> {
    let index = batches
        .first()
        .and_then(|batch| batch.schema_ref().metadata().get("pandas"))
        .map_or_else(Vec::new, |note| pandas_index(note));
    let keys = keys(batches.first(), 0);
    let mut table = contents(name, batches)?.into_table(name.to_owned(), format)?;
    table.origin.keys = keys;
    let names = &table.origin.names;
    table.origin.index = index.iter().filter_map(|name| names.find(name)).collect();
    Ok(table)
}

pub(crate) fn from_matrix(
    name: &str,
    matrix: LentMatrix,
    mut names: Vec<String>,
    others: Option<RecordBatch>,
    format: &Format,
) -> Result<Table, Error> {
    let (rows, width) = matrix.view().shape();
    let check = |what, expected, found| {
        risk::Error::check_shape(what, expected, found).map_err(|cause| Error::Dataset {
            file: name.to_owned(),
            cause: Box::new(cause),
        })
    };
    check("names", width, names.len())?;
    limits::ROWS.check(name, rows)?;
    let mut cells: Vec<_> = (0..width)
        .into_par_iter()
        .with_min_len(if matrix.is_finite() { usize::MAX } else { 1 })
        .map(|column| LentColumn::cells(&matrix, column))
        .collect();
    let keys = keys(others.as_ref(), width);
    let mut rest = Rest::Nothing;
    if let Some(batch) = others {
        check("rows", rows, batch.num_rows())?;
        let others = contents(name, vec![batch])?;
        names.extend(others.header);
        cells.extend(others.cells);
        rest = others.rest;
    }
    let rest = Rest::Beside(width, Box::new(rest));
    let mut table =
        Contents::new(names, cells, (0..rows).into(), rest).into_table(name.to_owned(), format)?;
    table.origin.keys = keys;
    table.origin.lent = Some(matrix);
    Ok(table)
}

/// The positions of a batch's keys, in a table where its columns start at `first`.
fn keys(batch: Option<&RecordBatch>, first: usize) -> Vec<usize> {
    let fields = batch
        .into_iter()
        .flat_map(|batch| batch.schema_ref().fields());
    (first..)
        .zip(fields)
        .filter(|(_, field)| field.metadata().contains_key(KEY_MARK))
        .map(|(column, _)| column)
        .collect()
}

fn contents(name: &str, batches: Vec<RecordBatch>) -> Result<Contents, Error> {
    let batches = RecordBatches::new(name, batches)?;
    let header = batches.header.clone();
    let rows = batches.rows;
    Ok(Contents {
        lines: (0..rows).into(),
        ..Contents::held(name, Batches::Arrow(batches), header, rows)?
    })
}
