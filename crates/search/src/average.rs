//! Bayesian model averaging: each subset's forecast counts by its posterior weight, ∝ exp(−BIC/2).
//!
//! Cost: an exact search for the best subsets, and a fit of each. Invariant: the weights sum to 1.

use std::sync::Arc;

use core_linalg::{MatRef, Matrix, add_scaled};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::selected::{NOT_CAUSAL, check_member};
use crate::{Goal, Search, Selection, Subset};
use learn::{
    Coefficient, Dataset, Error, Forecast, Learner, LowerIsBetter, Metric, Model, Schema,
    Statistic, Summary, Tunable, posterior_weights,
};

/// All the subsets of ten terms.
const DEFAULT_MODELS: usize = 1024;

/// A model with less weight than this could not move a forecast.
const NEGLIGIBLE: f64 = 1e-17;

/// The learner that averages the best subsets; made by [`Search::averaged`].
#[derive(Clone, Debug)]
pub struct Averaging<L> {
    search: Search<L>,
    models: usize,
}

impl<L> Averaging<L> {
    pub(crate) fn new(search: Search<L>) -> Self {
        Self {
            search,
            models: DEFAULT_MODELS,
        }
    }

    /// Averages this many of the best subsets, in place of 1024.
    pub fn models(self, models: usize) -> Self {
        Self { models, ..self }
    }
}

impl<L: Learner> Learner for Averaging<L> {
    type Model = AveragedModel<L::Model>;

    fn fit(&self, data: &Dataset<'_>) -> Result<Self::Model, Error> {
        // Each member is refitted, which for streamed rows would be a pass each.
        data.try_x()?;
        let (scorer, space) = self.search.prepare(data)?;
        let subsets = self.search.rank(&scorer, &space, Goal::Top(self.models))?;
        let best = self
            .search
            .describe(&scorer, &space, subsets[0].clone(), None);
        let weights = posterior_weights(
            &subsets
                .iter()
                .map(|subset| LowerIsBetter(subset.score))
                .collect::<Vec<_>>(),
        );
        let member = |(Subset { terms, .. }, weight)| {
            Ok(Member {
                model: self
                    .search
                    .learner
                    .fit(&data.quiet().select_terms(&terms))?,
                terms,
                weight,
            })
        };
        let members: Vec<Result<_, Error>> = subsets
            .into_par_iter()
            .zip(weights)
            .filter(|(_, weight)| *weight > NEGLIGIBLE)
            .map(member)
            .collect();
        Ok(AveragedModel {
            schema: Arc::clone(data.schema()),
            best,
            members: members.into_iter().collect::<Result<_, _>>()?,
        })
    }

    fn usual_metric(&self, data: &Dataset<'_>) -> Metric {
        self.search.usual_metric(data)
    }
}

impl<L: Learner> Tunable for Averaging<L> {}

/// Models of several subsets, each with its posterior weight.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AveragedModel<M> {
    schema: Arc<Schema>,
    best: Selection,
    members: Vec<Member<M>>,
}

core_linalg::checked_deserialize!(AveragedModel<M: Model> { schema, best, members });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Member<M> {
    terms: Vec<usize>,
    weight: f64,
    model: M,
}

impl<M: Model> AveragedModel<M> {
    /// Each subset's terms, weight and model, the most probable first.
    pub fn members(&self) -> impl Iterator<Item = (&[usize], f64, &M)> {
        self.members
            .iter()
            .map(|member| (&member.terms[..], member.weight, &member.model))
    }

    /// For each term, the total weight of the subsets that hold it.
    pub fn inclusion_probabilities(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.schema.terms().len()];
        self.members()
            .for_each(|(terms, weight, _)| terms.iter().for_each(|&term| totals[term] += weight));
        totals
            .into_iter()
            .map(|total: f64| total.min(1.0))
            .collect()
    }

    /// The same average of converted models.
    pub fn map<N>(self, mut convert: impl FnMut(M) -> N) -> AveragedModel<N> {
        let member = |Member {
                          terms,
                          weight,
                          model,
                      }| Member {
            terms,
            weight,
            model: convert(model),
        };
        AveragedModel {
            schema: self.schema,
            best: self.best,
            members: self.members.into_iter().map(member).collect(),
        }
    }

    /// Each coefficient's weighted mean, counting 0 where a subset lacks it.
    fn coefficients(&self) -> Vec<Coefficient> {
        let mut rows: Vec<Coefficient> = Vec::new();
        for (coefficient, weight) in self.members().flat_map(|(_, weight, model)| {
            model
                .summary()
                .coefficients
                .into_iter()
                .map(move |coefficient| (coefficient, weight))
        }) {
            let position = rows
                .iter()
                .position(|row| row.term == coefficient.term && row.class == coefficient.class)
                .unwrap_or(rows.len());
            rows.extend((position == rows.len()).then(|| Coefficient {
                term: coefficient.term,
                class: coefficient.class,
                ..Coefficient::default()
            }));
            let row = &mut rows[position];
            let add = |sum: Option<f64>, part: Option<f64>| {
                part.map(|part| sum.unwrap_or(0.0) + weight * part).or(sum)
            };
            (row.estimate, row.standardized) = (
                add(row.estimate, coefficient.estimate),
                add(row.standardized, coefficient.standardized),
            );
        }
        let place = |names: &[String], name: Option<&String>| {
            names.iter().position(|known| Some(known) == name)
        };
        rows.sort_by_key(|row| {
            (
                place(self.schema.classes(), row.class.as_ref()),
                place(self.schema.columns(), Some(&row.term)),
            )
        });
        rows
    }

    fn validate(&self) -> Result<(), String> {
        let weights = || self.members().map(|(_, weight, _)| weight);
        if weights().any(|weight| weight < 0.0) || (weights().sum::<f64>() - 1.0).abs() > 1e-9 {
            return Err("the averaged models' weights are not shares that sum to 1".to_owned());
        }
        self.members()
            .try_for_each(|(terms, _, model)| check_member(&self.schema, terms, model))
    }
}

impl<M: Model> Model for AveragedModel<M> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn forecast(&self, x: MatRef<'_, f64>) -> Result<Forecast, Error> {
        self.schema.check(x)?;
        let classes = self.schema.classes().len();
        let mut sums = Matrix::zeros(x.nrows(), classes.max(1));
        for (terms, weight, model) in self.members() {
            let forecast = model
                .forecast(self.schema.project(terms, x).as_ref())?
                .with_probabilities(classes);
            add_scaled(
                sums.values_mut(),
                weight,
                forecast
                    .probabilities
                    .as_ref()
                    .map_or(&forecast.values[..], Matrix::values),
            );
        }
        if classes == 0 {
            Forecast::from_values(sums.values().to_vec())
        } else {
            Forecast::from_probabilities(sums)
        }
    }

    fn summary(&self) -> Summary {
        let names = self.schema.terms().iter().map(|term| term.name.clone());
        let count = self.members.len();
        let best = &self.members[0];
        Summary {
            title: format!(
                "{}, averaged over {count} subsets",
                best.model.summary().title
            ),
            coefficients: self.coefficients(),
            statistics: vec![Statistic::new(
                "best_weight",
                "weight of the best subset",
                best.weight,
            )],
            selection: Some(Selection {
                inclusion: Some(names.zip(self.inclusion_probabilities()).collect()),
                ..self.best.clone()
            }),
            allows_for_dependence: best.model.summary().allows_for_dependence,
            notes: self
                .best
                .notes
                .iter()
                .cloned()
                .chain([NOT_CAUSAL.to_owned()])
                .collect(),
            ..Summary::default()
        }
    }
}

learn::model_kind!("averaged", AveragedModel<M>);
