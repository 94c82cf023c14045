//! A walk of least-squares models on the moments of each block of dates. A refit merges its blocks' moments, and the learner is given
//! a few made-up rows that have them. The real rows are read once for the moments, and once more for all the models' forecasts.
//!
//! Invariant: the fits and losses are those of the real rows, to rounding.

use core_linalg::{MomentTree, Moments};
use rayon::prelude::*;
use risk::authoring::sigma_points;
use risk::{AnyModel, Dataset, Error, EveryLevel, Mapping, Metric, Model, Progress, Transform};

use super::{Course, Entry, Fitter, InMemory, Walk, write};
use crate::backtest::schedule::Dates;
use crate::{AnyLearner, Candidate};

/// The blocks' moments may take this many numbers (512 MB).
const MOST_NUMBERS: usize = 1 << 26;
/// With more columns than this, which are mostly levels, making the rows up costs more than a fit to the codes.
const WIDEST: usize = 500;

/// The moments of one set of columns, and the models that take those columns.
pub(super) struct Summarized<'c, 'a> {
    course: &'c Course<'a>,
    rows: Dataset<'a>,
    tree: MomentTree,
    /// Each model's position among the candidates, and its chosen fit at each refit.
    members: Vec<(usize, Vec<Option<AnyModel>>)>,
}

pub(super) struct ByMoments<'s, 'c, 'a> {
    summarized: &'s Summarized<'c, 'a>,
    learner: &'s AnyLearner,
}

impl<'c, 'a> Summarized<'c, 'a> {
    /// One for the models that give every level a column, and one for the others, where moments serve them.
    pub fn for_each_design(
        course: &'c Course<'a>,
        candidates: &[Candidate],
    ) -> Result<Vec<Self>, Error> {
        let Course {
            panel, schedule, ..
        } = course;
        let schema = panel.target.schema();
        let width = schema.width() + 1;
        let first_rows = panel.labelled(schedule.refits[0].train.clone()).len();
        if course.metric != Metric::Mspe
            || width > WIDEST
            || first_rows <= 2 * width
            || schedule.block_count() * width * width > MOST_NUMBERS
        {
            return Ok(Vec::new());
        }
        let mut designs: Vec<(Option<&EveryLevel>, Vec<usize>)> = Vec::new();
        for (position, candidate) in candidates
            .iter()
            .enumerate()
            .filter(|(_, own)| course.backtest.preprocessing.keeps_linear(&own.recipe))
        {
            let levels = candidate
                .recipe
                .every_level
                .as_ref()
                .filter(|levels| !levels.terms_of(schema).is_empty());
            match designs.iter_mut().find(|(own, _)| *own == levels) {
                Some((_, members)) => members.push(position),
                None => designs.push((levels, vec![position])),
            }
        }
        designs
            .into_iter()
            .map(|(levels, members)| Self::new(course, levels, members))
            .collect()
    }

    fn new(
        course: &'c Course<'a>,
        levels: Option<&EveryLevel>,
        members: Vec<usize>,
    ) -> Result<Self, Error> {
        let Course {
            panel, schedule, ..
        } = course;
        let mut rows = course.linear()?.clone();
        if let Some(levels) = levels {
            rows = levels.learn(&rows)?.transform(&rows)?;
        }
        let block_of_date: Vec<u32> = (0..panel.dates.count())
            .map(|date| schedule.block_at(date) as u32)
            .collect();
        let block_of_row: Vec<u32> = panel
            .dates
            .of_row()
            .iter()
            .map(|&date| block_of_date[date as usize])
            .collect();
        let weighted = rows
            .unlabelled_rows()?
            .with_outcomes(Some(rows.y()?), Some(&panel.weights));
        let blocks = Moments::of_blocks(weighted, &block_of_row, schedule.block_count())
            .map_err(|failure| rows.schema().explain(failure))?;
        let members = members
            .into_iter()
            .map(|position| (position, Vec::new()))
            .collect();
        Ok(Self {
            course,
            rows,
            tree: MomentTree::new(blocks),
            members,
        })
    }

    pub fn fitter<'s>(&'s self, candidate: &'s Candidate) -> ByMoments<'s, 'c, 'a> {
        ByMoments {
            summarized: self,
            learner: &candidate.recipe.learner,
        }
    }

    pub fn serves(&self, position: usize) -> bool {
        self.members.iter().any(|(own, _)| *own == position)
    }

    /// The walk of one of its models, without the forecasts.
    pub fn walk(
        &mut self,
        position: usize,
        candidate: &Candidate,
        report: &(dyn Fn(Progress) + Sync),
    ) -> Result<Walk, Error> {
        let mut fits = vec![None; self.course.schedule.refits.len()];
        let fitter = self.fitter(candidate);
        let walk = self.course.run(
            candidate,
            &InMemory::new(self.course, candidate, &fitter),
            report,
            |refit, model, _| {
                fits[refit] = Some(model);
                Ok(())
            },
        )?;
        self.members.retain(|(own, _)| *own != position);
        self.members.push((position, fits));
        Ok(walk)
    }

    /// Gives the walks of its models their forecasts.
    pub fn forecast(self, walks: &mut [Entry]) -> Result<(), Error> {
        let Course {
            panel, schedule, ..
        } = self.course;
        let first_date = schedule.forecast_dates().start;
        self.rows.for_each_part(|part, first| {
            let mut rows_of_refit = vec![Vec::new(); schedule.refits.len()];
            for (row, &date) in panel.dates.of_row()[first..][..part.nrows()]
                .iter()
                .enumerate()
            {
                if let Some(since) = (date as usize).checked_sub(first_date) {
                    rows_of_refit[1 + since / schedule.refit_every].push(row);
                }
            }
            for (refit, rows) in rows_of_refit
                .iter()
                .enumerate()
                .filter(|(_, rows)| !rows.is_empty())
            {
                let test = part.select(rows);
                let fits = self
                    .members
                    .par_iter()
                    .filter_map(|(position, fits)| Some((*position, fits.get(refit)?.as_ref()?)));
                let forecasts: Vec<_> = fits
                    .map(|(position, model)| (position, model.forecast_for(&test)))
                    .collect();
                for (position, forecast) in forecasts {
                    if let Ok(walk) = &mut walks[position].1 {
                        write(
                            forecast.map_err(|error| error.among(rows))?,
                            rows.iter().map(|row| first + row),
                            0,
                            &mut walk.outputs,
                        );
                    }
                }
            }
            Ok(())
        })
    }

    fn made_up_rows(&self, blocks: std::ops::Range<usize>) -> Result<Dataset<'static>, Error> {
        sigma_points(
            self.rows.schema(),
            std::slice::from_ref(&self.tree.merge(&[blocks])),
        )
    }
}

impl Fitter for ByMoments<'_, '_, '_> {
    const SHARES_WORK: bool = true;

    fn training(&self, refit: &Dates) -> Result<Dataset<'_>, Error> {
        self.summarized
            .made_up_rows(self.summarized.course.schedule.blocks_of(&refit.train))
    }

    fn learner(&self) -> &AnyLearner {
        self.learner
    }

    fn losses(&self, models: &[AnyModel], block: usize) -> Result<Vec<f64>, Error> {
        match self.summarized.made_up_rows(block..block + 1) {
            Err(Error::Empty) => Ok(vec![0.0; models.len()]),
            rows => {
                let rows = rows?;
                models
                    .iter()
                    .map(|model| Metric::Mspe.total(&model.forecast_for(&rows)?, &rows))
                    .collect()
            }
        }
    }
}
