//! A result, taken from an outcome.

use outsample::risk::authoring::Whole;
use outsample::risk::{Mapping, Model, Spelling, Task, Tuning};
use outsample::{Assessment, Compared, Goal, Scored};

use super::{
    BacktestFigures, BacktestResult, CompareResult, ComparedModel, Component, CurveResult,
    FitResult, FoldScores, JobResult, Named, PcaResult, RankResult, Ranking, ScoreResult,
    TuningResult, WithinDatesResult,
};
use crate::outcome::{Components, FitView, Work};
use crate::{Input, Outcome};

impl Outcome<'_> {
    /// Every figure, as typed values. Its notes spell options as flags, so that it is the same from any front end.
    pub fn result(&self) -> JobResult {
        let table = &self.input.training;
        let target = table.data.schema().response().to_owned();
        match &self.work {
            Work::Rank(ranks) => JobResult::Rank(Box::new(RankResult {
                target,
                rows: table.rows,
                within_dates: WithinDatesResult::of(Ok(ranks), table),
                refit: self.refit_command(),
                notes: spelled(self.notes()),
            })),
            Work::Backtest(backtested, seconds) => JobResult::Backtest(Box::new(BacktestResult {
                target,
                rows: table.rows,
                backtest: BacktestFigures::of(backtested, table),
                notes: spelled(self.notes()),
                seconds: Named::of([("read", self.input.seconds), ("fit", *seconds)]),
            })),
            Work::Fit(fitted) => JobResult::Fit(Box::new(fit(self.view_of_fit(fitted)))),
            Work::Compare(compared) => JobResult::Compare(Box::new(compare(self, compared))),
            Work::Pca(components) => JobResult::Pca(pca(&self.input, components)),
        }
    }
}

fn spelled(notes: impl IntoIterator<Item = String>) -> Vec<String> {
    notes
        .into_iter()
        .map(|note| Spelling::Flags.spell(&note))
        .collect()
}

fn fit(view: FitView<'_>) -> FitResult {
    let Assessment {
        model,
        summary,
        diagnostics,
        importances,
        validation,
        train,
        cv,
        test,
        seconds,
        ..
    } = view.assessment;
    let search = summary.selection.as_ref();
    let withheld = diagnostics.iter().filter(|statistic| {
        summary
            .statistics
            .iter()
            .all(|shown| shown.name != statistic.name)
    });
    let statistics = summary
        .statistics
        .iter()
        .chain(withheld)
        .map(|statistic| (statistic.name, statistic.value.map(Whole)));
    let scored = |Scored { rows, scores, .. }: &Scored| ScoreResult {
        rows: *rows,
        scores: scores.clone(),
        folds: None,
        mean_cost: view.mean_cost(scores),
    };
    FitResult {
        model: summary.title.clone(),
        target: model.schema().response().to_owned(),
        classes: model.schema().classes().to_vec(),
        rows: view.input.training.rows,
        selected: search.map(|search| search.names.clone()),
        unproven: search.and_then(|search| search.unproven),
        steps: search.and_then(|search| search.steps.clone()),
        inclusion: search
            .and_then(|search| search.inclusion.clone())
            .map(Named),
        coefficients: summary.coefficients.clone(),
        rules: summary.rules.clone(),
        importances: importances.clone().map(Named),
        partial_dependence: view.assessment.partial_dependence.clone(),
        thresholds: view.thresholds().map(|(thresholds, _)| thresholds),
        rounds: (!summary.curves.is_empty()).then(|| Named::of(summary.curves.clone())),
        statistics: Named::of(statistics),
        validation: validation.clone(),
        tuning: summary.tuning.as_ref().map(tuning),
        train: scored(train),
        cv: cv.as_ref().map(|cv| ScoreResult {
            rows: cv.count,
            scores: cv.scores.clone(),
            folds: Some(FoldScores {
                net_ic: cv.net_ic,
                std_error: cv.std_error,
                fold_losses: cv.fold_losses.clone(),
            }),
            mean_cost: view.mean_cost(&cv.scores),
        }),
        test: test.as_ref().map(scored),
        notes: spelled(view.all_notes()),
        seconds: Named::of([
            ("read", view.input.seconds),
            ("fit", seconds.fit),
            ("predict", seconds.predict),
            ("score", seconds.score),
        ]),
    }
}

fn tuning(tuning: &Tuning) -> TuningResult {
    let named = Named::of_setting;
    let curve = tuning.curve().iter().map(|point| CurveResult {
        setting: named(&point.setting),
        loss: point.loss,
        std_error: point.std_error,
    });
    TuningResult {
        metric: tuning.metric(),
        chosen: named(tuning.chosen()),
        curve: curve.collect(),
    }
}

fn compare(outcome: &Outcome<'_>, compared: &Compared<'_>) -> CompareResult {
    let input = &outcome.input;
    let fitted = compared.ranking.iter().map(|ranked| ComparedModel::Ranked {
        fit: Box::new(FitResult {
            model: ranked.name.clone(),
            ..fit(outcome.view_of_ranked(compared, ranked))
        }),
        title: ranked.assessment.summary.title.clone(),
        spec: ranked.spec.clone(),
        ranking: Ranking {
            loss: ranked.fold_loss,
            std_error: ranked.fold_std_error,
            honest_loss: ranked.honest_loss,
            gain: ranked.gain,
        },
    });
    let skipped = compared
        .left_out
        .iter()
        .map(|(name, why)| ComparedModel::Skipped {
            model: name.clone(),
            skipped: why.to_string(),
        });
    let schema = input.training.data.schema();
    CompareResult {
        target: schema.response().to_owned(),
        task: if schema.classes().is_empty() {
            Task::Regression
        } else {
            Task::Classification
        },
        rows: input.training.rows,
        validation: compared.chosen().assessment.validation.clone(),
        metric: compared.metric,
        chosen: compared.chosen().name.clone(),
        skill: compared.verdict.skill,
        verdict: compared.verdict.clone(),
        backtest: compared
            .backtested
            .as_ref()
            .map(|backtested| BacktestFigures::of(backtested, &input.training)),
        within_dates: compared
            .within_dates
            .as_ref()
            .map(|verdict| WithinDatesResult::of(verdict.as_ref(), &input.training)),
        saves: if compared.final_ranking().is_some() {
            Goal::Rank
        } else {
            Goal::Level
        },
        refit: outcome.refit_command(),
        importances: compared.chosen().assessment.importances.clone().map(Named),
        models: fitted.chain(skipped).collect(),
        notes: spelled(outcome.notes()),
    }
}

fn pca(
    input: &Input,
    Components {
        model,
        notes,
        seconds,
        ..
    }: &Components,
) -> PcaResult {
    let component = |(index, (&variance, share)): (usize, (&f64, f64))| {
        let loadings = model
            .input()
            .columns()
            .iter()
            .zip(model.loadings().column(index).iter().copied());
        Component {
            variance,
            share,
            loadings: Named::of(loadings),
        }
    };
    PcaResult {
        rows: input.training.rows,
        components: model
            .variances()
            .iter()
            .zip(model.shares())
            .enumerate()
            .map(component)
            .collect(),
        notes: spelled(notes.clone()),
        seconds: Named::of([("read", input.seconds), ("fit", *seconds)]),
    }
}
