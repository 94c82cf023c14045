//! The moments of each block and class, and made-up rows that have them.
//!
//! Cost: one pass for all the selections of one division, O(nk²). Invariant: least squares and the discriminants give the made-up rows
//! the fit of the real ones, to rounding.

use std::collections::BTreeMap;
use std::sync::Arc;

use core_linalg::{Matrix, Moments};
use serde::{Deserialize, Serialize};

use super::{Part, Parts, Pass};
use crate::labels::number_in_order;
use crate::{Dataset, Error, Schema};

/// The most numbers in a digest (512 MB).
const MOST_NUMBERS: usize = 1 << 26;

#[derive(Serialize, Deserialize)]
struct Digesting {
    /// Whether the blocks are kept apart.
    by_block: bool,
}

crate::pass_kind!("digest", Digesting);

/// By (block, class), for those that have weight.
type Digest = BTreeMap<(usize, usize), Moments>;

impl Pass for Digesting {
    type Answer = Digest;

    fn map(&self, part: &Part) -> Result<Digest, Error> {
        let data = &part.data;
        let rows = match data.unlabelled_rows() {
            Err(Error::Empty) => return Ok(Digest::new()),
            rows => rows?.with_outcomes(data.y().ok(), data.weights()),
        };
        let block = |&block: &u32| if self.by_block { block as usize } else { 0 };
        let keys: Vec<(usize, usize)> = part.blocks.iter().map(block).zip(part.strata()).collect();
        let (places, keys) = number_in_order(&keys);
        let places: Vec<u32> = places.into_iter().map(|place| place as u32).collect();
        let moments = match keys.len() {
            1 => Moments::of(rows).map(|moments| vec![moments]),
            count => Moments::of_blocks(rows, &places, count),
        };
        let moments = moments.map_err(|failure| data.schema().explain(failure))?;
        Ok(keys
            .into_iter()
            .copied()
            .zip(moments)
            .filter(|(_, moments)| moments.weight() > 0.0)
            .collect())
    }

    fn merge(&self, mut earlier: Digest, later: Digest) -> Result<Digest, Error> {
        for (key, moments) in later {
            earlier
                .entry(key)
                .and_modify(|known| known.absorb(&moments))
                .or_insert(moments);
        }
        Ok(earlier)
    }
}

impl Parts {
    /// A few counted rows that have the weight, means and cross-products of these, class by class.
    ///
    /// # Errors
    /// The engine's; [`Error::Empty`]; [`Error::TooLarge`]; [`Error::NeedsRows`] if the rows are about as few as the columns.
    pub fn made_up_rows(&self) -> Result<Dataset<'static>, Error> {
        let rows = self.made_up_blocks(&[self.blocks()])?;
        if rows.total_weight() <= (rows.ncols() + 1) as f64 {
            return Err(Error::NeedsRows {
                what: "a fit with about as many columns as rows",
            });
        }
        Ok(rows)
    }

    /// Such rows for each block, and each one's block.
    ///
    /// # Errors
    /// As [`Parts::made_up_rows`].
    pub fn made_up_rows_by_block(&self) -> Result<(Dataset<'static>, Vec<u32>), Error> {
        let digest = self.digest()?;
        let has_rows = |block: &&usize| {
            digest
                .range((**block, 0)..(**block + 1, 0))
                .next()
                .is_some()
        };
        let blocks: Vec<&[usize]> = self
            .blocks()
            .iter()
            .filter(has_rows)
            .map(std::slice::from_ref)
            .collect();
        let rows = self.made_up_blocks(&blocks)?;
        let of_row = rows
            .folds()
            .unwrap_or_default()
            .iter()
            .map(|&set| blocks[set as usize][0] as u32)
            .collect();
        Ok((rows, of_row))
    }

    /// Rows for each of some sets of blocks.
    pub(super) fn made_up_blocks(&self, sets: &[&[usize]]) -> Result<Dataset<'static>, Error> {
        let digest = self.digest()?;
        let strata = self.schema().classes().len().max(1);
        let merged = |(blocks, class): (&[usize], usize)| {
            let moments: Vec<&Moments> = blocks
                .iter()
                .filter_map(|&block| digest.get(&(block, class)))
                .collect();
            (!moments.is_empty()).then(|| Moments::merge(&moments))
        };
        let all: Vec<Option<Moments>> = sets
            .iter()
            .flat_map(|&blocks| (0..strata).map(move |class| (blocks, class)))
            .map(merged)
            .collect();
        made_up(self.schema(), all.iter().map(Option::as_ref))
    }

    pub(super) fn digest(&self) -> Result<Arc<Digest>, Error> {
        let schema = self.schema();
        let size = (self.block_count() * schema.classes().len().max(1))
            .saturating_mul((schema.width() + 4).pow(2));
        if size > MOST_NUMBERS {
            return Err(Error::TooLarge {
                what: "cross-products over all the folds",
                size,
                limit: MOST_NUMBERS,
                remedy: "use fewer folds, or give any column of many levels to ⟨drop⟩",
            });
        }
        self.with_every_block().recall(Digesting {
            by_block: self.division.is_some(),
        })
    }
}

/// A few made-up, counted rows with the same moments as each block. The blocks go fold by fold, with one for each class.
///
/// # Errors
/// [`Error::Empty`] if no block has weight; [`Error::Magnitude`].
pub fn sigma_points(schema: &Arc<Schema>, blocks: &[Moments]) -> Result<Dataset<'static>, Error> {
    made_up(
        schema,
        blocks
            .iter()
            .map(|block| Some(block).filter(|block| block.weight() > 0.0)),
    )
}

fn made_up<'m>(
    schema: &Arc<Schema>,
    blocks: impl Iterator<Item = Option<&'m Moments>>,
) -> Result<Dataset<'static>, Error> {
    let width = schema.width();
    let strata = schema.classes().len().max(1);
    let (places, blocks): (Vec<usize>, Vec<&Moments>) = blocks
        .enumerate()
        .filter_map(|(place, block)| Some((place, block?)))
        .unzip();
    let has_response = blocks.first().ok_or(Error::Empty)?.width() > width;
    let parts = Moments::sigma_points(&blocks).map_err(|failure| schema.explain(failure))?;
    // Where most columns are constant or aliased the points are few. They are repeated, or they would pass for wide data.
    let points = parts[0].nrows();
    let each = (width + 2).next_multiple_of(points);
    let count = each * parts.len();
    let value = |row: usize, j: usize| parts[row / each][(row % points, j)];
    let response = |row: usize| {
        if strata > 1 {
            (places[row / each] % strata) as f64
        } else {
            value(row, width)
        }
    };

    let y: Option<Vec<f64>> = has_response.then(|| (0..count).map(response).collect());
    let folds: Vec<usize> = (0..count).map(|row| places[row / each] / strata).collect();
    let counts: Vec<f64> = (0..count)
        .map(|row| blocks[row / each].weight() / each as f64)
        .collect();
    let data = Dataset::from_schema(
        Schema::clone(schema),
        Matrix::from_fn(count, width, value),
        y.as_deref(),
    )?;
    Ok(data.with_folds(&folds)?.standing_for(schema, &counts))
}
