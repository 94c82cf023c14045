//! A comparison on rows that stay in their partitions. Every model that can be fitted there runs in full, and the others are left out.
//!
//! Cost: each pass that scores serves all the models. Invariant: the order, the blend and the verdict are those of the same models in memory.

use risk::authoring::Rule;
use risk::parts::{Folded, Parts};
use risk::{
    AnyModel, CrossValidation, Error, Gains, Judged, Judging, Metric, Model, Progress,
    label_horizon_of_parts,
};

use super::blending::{Mixture, place_of};
use super::contest::{Entrant, put_in_order};
use super::verdict::{self, concluded, critical_value};
use super::weights::MultiplyingErrors;
use super::{
    BASELINE, BLEND, Compared, Comparison, Conclusion, Evidence, RESERVED, RankVerdict, Ranked,
    SMALL_TABLE, Verdict, candidates,
};
use crate::backtest::{COARSE_STEPS, refuse_persistence};
use crate::candidate::LeftOut;
use crate::on_parts::finish;
use crate::on_parts::tuning::{Chosen, FoldModels, forecasters, on_folds};
use crate::{
    AnyLearner, Assessment, BacktestedParts, BlendModel, Candidate, Finished, Goal, PartsPlan,
    Protocol,
};

/// The models on one plan's folds.
struct Contest<'c> {
    comparison: &'c Comparison,
    plan: &'c PartsPlan,
    folded: &'c Folded,
    metric: Metric,
    /// Each model's name, and its fit in each fold before any costs.
    fold_models: Vec<(String, FoldModels)>,
}

impl Comparison {
    /// As [`Comparison::plan`], for rows in partitions. It reserves this `share` of them, or a fifth unless it `has_test` rows to come.
    ///
    /// # Errors
    /// The splitter's or the engine's; [`Error::NeedsRows`] if the comparison would be nested.
    pub fn plan_parts(
        &self,
        parts: &Parts,
        share: Option<f64>,
        has_test: bool,
    ) -> Result<PartsPlan, Error> {
        let rows = parts.nrows()?;
        let reserves_unasked = share.is_none() && !has_test;
        if self.nested || (reserves_unasked && rows < SMALL_TABLE) {
            return Err(Error::NeedsRows {
                what: "a nested comparison, which ⟨nested⟩ or a table of under 250 rows calls for,",
            });
        }
        let share = share.or(reserves_unasked.then_some(RESERVED));
        let mut plan = PartsPlan::new(parts, share, Some(self.folds_for(rows)), true, self.seed)?;
        plan.of_samples.reserves_unasked = reserves_unasked;
        Ok(plan)
    }

    /// As [`Comparison::run_on`] and [`Compared::final_model`], for rows in partitions. Long work reports to `progress`.
    ///
    /// # Errors
    /// As those methods; [`Error::NeedsRows`] for a target that persists.
    pub fn run_on_parts(
        &self,
        plan: &PartsPlan,
        fills_gaps: bool,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Finished<Compared<'static>>, Error> {
        let outline = plan.training.outline();
        self.costs
            .as_ref()
            .map(|costs| costs.check(outline.schema()))
            .transpose()?;
        refuse_persistence(&plan.training, outline.horizon())?;
        let (baseline, models) = candidates::listed(self, outline)?;
        let candidates: Vec<Candidate> = [baseline].into_iter().chain(models).collect();
        let mut contest = Contest {
            comparison: self,
            plan,
            folded: plan.folded()?,
            metric: self.metric_for(outline),
            fold_models: Vec::new(),
        };
        let (mut ranking, left_out) = contest.rank(&candidates, progress)?;

        progress(Progress {
            stage: "judging",
            done: candidates.len(),
            total: candidates.len() + 1,
        });
        // Where the dates are too few for a backtest, or none of its models can be fitted, the reserved rows still give a verdict.
        let backtested = self
            .backtests_level(&plan.of_samples)
            .then(|| self.backtest_parts(plan, Goal::Level).ok())
            .flatten();
        let verdict = contest.judge(&mut ranking, backtested.as_ref())?;
        let asks_for_ranks = outline.is_dated() && self.asks_for_ranks(&plan.training.cells()?);
        let compared = Compared {
            plan: plan.of_samples.clone(),
            metric: contest.metric,
            ranking,
            left_out,
            verdict,
            backtested: backtested.map(|backtested| backtested.backtested),
            within_dates: asks_for_ranks.then(|| self.rank_verdict(plan)),
            earlier: None,
            comparison: self.clone(),
        };
        let model = match compared.final_ranking() {
            Some(ranks) => ranking_model(ranks, plan, fills_gaps)?,
            None => contest.final_model(compared.chosen(), fills_gaps)?,
        };
        Ok(Finished {
            result: compared,
            model,
        })
    }

    /// As [`Comparison::rank_within_dates`] and [`RankVerdict::final_model`], for rows in partitions.
    ///
    /// # Errors
    /// As those methods.
    pub fn rank_parts_within_dates(
        &self,
        plan: &PartsPlan,
        fills_gaps: bool,
    ) -> Result<Finished<RankVerdict<'static>>, Error> {
        let ranks = self.rank_verdict(plan)?;
        Ok(Finished {
            model: ranking_model(&ranks, plan, fills_gaps)?,
            result: ranks,
        })
    }

    fn rank_verdict(&self, plan: &PartsPlan) -> Result<RankVerdict<'static>, Error> {
        Ok(RankVerdict::new(
            self.backtest_parts(plan, Goal::Rank)?.backtested,
            &plan.of_samples,
        ))
    }

    fn backtest_parts(&self, plan: &PartsPlan, goal: Goal) -> Result<BacktestedParts, Error> {
        let parts = if plan.of_samples.reserves_unasked {
            &plan.whole
        } else {
            &plan.training
        };
        let overlap = label_horizon_of_parts(&plan.training)?;
        let backtest = self.backtest_for(&plan.of_samples, &parts.cells()?, overlap, goal)?;
        backtest.run_parts_in(
            COARSE_STEPS,
            &parts.clone().with_horizon(overlap.unwrap_or(1)),
            &|_| {},
        )
    }
}

fn ranking_model(
    ranks: &RankVerdict<'_>,
    plan: &PartsPlan,
    fills_gaps: bool,
) -> Result<AnyModel, Error> {
    let rows = plan.window_of(&plan.whole)?;
    let model = Chosen {
        learner: ranks.learner()?,
        tuning: None,
    }
    .fit(&rows)?;
    finish(model, &rows, fills_gaps, || Ok(None))
}

impl Contest<'_> {
    /// The fitted models and their blend, best first, and the others with their reasons.
    fn rank(
        &mut self,
        candidates: &[Candidate],
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(Vec<Ranked>, LeftOut), Error> {
        let fitted = self.plan.window_of(&self.plan.training)?;
        let rule = Rule {
            metric: Some(self.metric),
            one_se: self.comparison.one_se,
        };
        let mut entries = Vec::new();
        let mut left_out = Vec::new();
        for (done, candidate) in candidates.iter().enumerate() {
            progress(Progress {
                stage: &candidate.name,
                done,
                total: candidates.len() + 1,
            });
            let learner = self
                .comparison
                .preprocessing
                .ahead_of(&candidate.recipe, self.plan.whole.outline());
            let tried = Chosen::new(&learner, || Ok(self.folded.clone()), rule)
                .and_then(|chosen| Ok((chosen.fit_folds(self.folded)?, chosen.fit(&fitted)?)));
            match tried {
                Ok((fold_models, model)) => {
                    self.fold_models.push((candidate.name.clone(), fold_models));
                    entries.push((candidate, learner, model));
                }
                Err(error) if candidate.name == BASELINE => return Err(error),
                Err(error) => left_out.push((candidate.name.clone(), error.into())),
            }
        }

        let names: Vec<&str> = entries
            .iter()
            .map(|(candidate, ..)| candidate.name.as_str())
            .collect();
        let on_folds = self.on_folds(&names, 0)?;
        let models: Vec<AnyModel> = entries
            .iter()
            .map(|(.., model)| self.comparison.deciding(model.clone()))
            .collect::<Result<_, _>>()?;
        let mut entrants = Vec::new();
        for (position, ((candidate, learner, model), assessment)) in entries
            .into_iter()
            .zip(self.plan.assess(&models)?)
            .enumerate()
        {
            let (assessment, loss) = self.validated(assessment, &learner, &on_folds, position)?;
            entrants.push(Entrant {
                ranked: Ranked::new(
                    &candidate.name,
                    candidate.spec.clone(),
                    learner,
                    assessment,
                    loss,
                ),
                model,
            });
        }
        put_in_order(&mut entrants, candidates);
        Ok((self.with_blend(entrants)?, left_out))
    }

    fn fold_models(&self, name: &str) -> Result<&FoldModels, Error> {
        self.fold_models
            .iter()
            .find(|(own, _)| own == name)
            .map(|(_, models)| models)
            .ok_or(Error::Empty)
    }

    /// How these models did on the folds, against the one at this position.
    fn on_folds(&self, names: &[&str], against: usize) -> Result<Judged, Error> {
        let deciding = |name: &&str| {
            let FoldModels { rows, models } = self.fold_models(name)?.clone();
            let models = models
                .into_iter()
                .map(|model| self.comparison.deciding(model));
            Ok(FoldModels {
                rows,
                models: models.collect::<Result<_, _>>()?,
            })
        };
        let all: Vec<FoldModels> = names.iter().map(deciding).collect::<Result<_, Error>>()?;
        on_folds(
            self.folded,
            &all.iter().collect::<Vec<_>>(),
            Some((self.metric, against)),
        )?
        .run()
    }

    /// The assessment with its scores on the folds, and its loss there.
    fn validated(
        &self,
        mut assessment: Assessment,
        learner: &AnyLearner,
        judged: &Judged,
        model: usize,
    ) -> Result<(Assessment, (f64, Option<f64>)), Error> {
        let (cv, loss) = CrossValidation::of_parts(self.folded, judged, model)?;
        assessment.cv = Some(cv);
        assessment.validation = Protocol {
            learner_splits: true,
            ..Protocol::default()
        }
        .validation(learner, &self.plan.of_samples, None)?;
        Ok((assessment, loss))
    }

    fn with_blend(&mut self, entrants: Vec<Entrant>) -> Result<Vec<Ranked>, Error> {
        let mixture = self.mixture(&entrants)?;
        let mut ranking: Vec<Ranked> = entrants.into_iter().map(|entrant| entrant.ranked).collect();
        if let Some(Mixture {
            spec,
            learner,
            model,
            members,
            ..
        }) = mixture
        {
            let judged = self.on_folds(&[BLEND, &ranking[0].name], 1)?;
            let assessment = self
                .plan
                .assess(&[self.comparison.deciding(model)?])?
                .remove(0);
            let (assessment, loss) = self.validated(assessment, &learner, &judged, 0)?;
            let blend = Ranked {
                members,
                ..Ranked::new(BLEND, spec, learner, assessment, loss)
            };
            let gain = gains_of(&judged)?.gain(0, self.plan.of_samples.lags());
            ranking.insert(place_of(&blend, gain, &ranking), blend);
        }
        Ok(ranking)
    }

    /// The blend of the entrants, whose fit in each fold it records.
    fn mixture(&mut self, entrants: &[Entrant]) -> Result<Option<Mixture>, Error> {
        let entrants: Vec<&Entrant> = entrants
            .iter()
            .filter(|entrant| entrant.can_join_a_blend())
            .collect();
        let folds = self.folded.splits.count();
        if entrants.len() < 2 || folds < 2 {
            return Ok(None);
        }
        let parts = &self.folded.parts;
        let members: Vec<&FoldModels> = entrants
            .iter()
            .map(|entrant| self.fold_models(&entrant.ranked.name))
            .collect::<Result<_, _>>()?;
        let forecasters = forecasters(self.folded, &members);
        let (weights, fold_weights) = parts
            .forecast(forecasters.clone())
            .run(MultiplyingErrors(folds))?
            .weights();

        let mut models = Vec::new();
        for (weights, forecaster) in fold_weights.into_iter().zip(forecasters) {
            let members = weights
                .into_iter()
                .zip(forecaster.models)
                .filter(|(weight, _)| *weight > 0.0);
            models.push(BlendModel::new(parts.schema(), members.collect())?.into());
        }
        self.fold_models.push((
            BLEND.to_owned(),
            FoldModels {
                rows: parts.clone(),
                models,
            },
        ));
        Mixture::of(parts.schema(), weights, &entrants)
    }

    /// Gives each model its loss on the reserved rows, and judges the first.
    fn judge(
        &self,
        ranking: &mut [Ranked],
        backtested: Option<&BacktestedParts>,
    ) -> Result<Verdict, Error> {
        let lags = self.plan.of_samples.lags();
        let baseline = ranking
            .iter()
            .position(|ranked| ranked.name == BASELINE)
            .ok_or(Error::Empty)?;
        let mut assessments: Vec<_> = ranking
            .iter_mut()
            .map(|ranked| &mut ranked.assessment)
            .collect();
        let judged = self
            .plan
            .score_test(&mut assessments, Some((self.metric, baseline)))?
            .ok_or(Error::Empty)?;
        let gains = gains_of(&judged)?;
        for (model, ranked) in ranking.iter_mut().enumerate() {
            ranked.honest_loss = gains.loss(model, lags);
            ranked.gain = gains.gain(model, lags);
        }

        let verdict = match backtested {
            Some(backtested) => self.of_backtest(backtested)?,
            None => Verdict {
                skill: false,
                conclusion: Conclusion::BaselineWins,
                evidence: Evidence::Reserved,
                rows: judged.rows,
                last_known: None,
                ic_by_date: verdict::ic_by_date(&judged.scores[0], lags),
                scores: judged.scores[0].clone(),
                loss: ranking[0].honest_loss,
                gain: ranking[0].gain,
                statistic: self.statistic(gains, verdict::variance_without_skill(ranking, lags)?),
                critical_value: critical_value(lags, gains.units().unwrap_or(judged.rows)),
                short_history: None,
            },
        };
        let on_folds = || {
            Ok(self.statistic(
                gains_of(&self.on_folds(&[&ranking[0].name, BASELINE], 1)?)?,
                None,
            ))
        };
        concluded(verdict, ranking, lags, on_folds)
    }

    /// The first model's Clark–West statistic.
    fn statistic(&self, gains: &Gains, variance: Option<f64>) -> Option<f64> {
        let has_classes = !self.plan.training.schema().classes().is_empty();
        let least = gains.error_without_skill(0, variance.unwrap_or(f64::from(has_classes)));
        verdict::statistic(gains.clark_west(0, self.plan.of_samples.lags()), least)
    }

    fn of_backtest(&self, spread: &BacktestedParts) -> Result<Verdict, Error> {
        let BacktestedParts {
            backtested,
            rows,
            forecasters,
        } = spread;
        let lags = self.plan.of_samples.lags();
        let judging = Judging {
            parts: rows,
            forecasters: forecasters.clone(),
            training_means: backtested
                .refits
                .iter()
                .map(|refit| refit.training_mean)
                .collect(),
            against: Some((self.metric, 1)),
        };
        let judged = judging.run()?;
        let gains = gains_of(&judged)?;
        let critical_value = critical_value(lags, gains.units().unwrap_or(judged.rows));
        Ok(verdict::with_figures(
            backtested,
            judged.scores[0].clone(),
            [gains.loss(0, lags), gains.gain(0, lags)],
            critical_value,
        ))
    }

    fn final_model(&self, chosen: &Ranked, fills_gaps: bool) -> Result<AnyModel, Error> {
        let rows = self.plan.window_of(&self.plan.whole)?;
        let mut model = chosen.assessment.model.clone();
        if self.plan.of_samples.draws_reserved_rows() {
            let refit = Chosen {
                learner: chosen.learner.clone(),
                tuning: model.summary().tuning,
            };
            model = self.comparison.deciding(refit.fit(&rows)?)?;
        }
        finish(model, &rows, fills_gaps, || {
            self.fold_models(&chosen.name)?.held_out(self.folded)
        })
    }
}

fn gains_of(judged: &Judged) -> Result<&Gains, Error> {
    judged.gains.as_ref().ok_or(Error::Empty)
}
