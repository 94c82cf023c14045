//! Every learner, each held to the same contract.

use outsample::prelude::*;
use outsample::risk::{AllLevels, EveryLevel, FillGaps, FinalModel};
use outsample::{Backfill, Blend};

use crate::contract::{Quirk, Task, honours_contract};
use crate::{fixtures, hostile};

/// A line gives the test's name, the task, any [`Quirk`] in brackets, and the learner.
macro_rules! contract_tests {
    ($($name:ident: $task:ident $([$quirk:ident])?, $learner:expr;)+) => {$(
        #[test]
        fn $name() {
            let learner = AnyLearner::new($learner);
            let quirk = None$(.or(Some(Quirk::$quirk)))?;
            honours_contract(&learner, Task::$task, quirk);
            hostile::withstands_hostile_numbers(&learner, Task::$task, quirk);
            fixtures::write_if_asked(stringify!($name), &learner, Task::$task);
        }
    )+};
}

/// Ridge regression, with its training errors standing in for held-out ones.
struct Finished;

impl Learner for Finished {
    type Model = FinalModel;

    fn fit(&self, data: &Dataset<'_>) -> Result<FinalModel, Error> {
        let model = Ridge::default().lambda(5.0).fit(data)?;
        let forecast = model.forecast_for(data)?;
        FinalModel::new(model.into(), data, true)?.with_held_out(&forecast, data)
    }
}

impl Tunable for Finished {}

contract_tests! {
    baseline: Regression [Featureless], Baseline;
    ols: Regression, Ols::default();
    ols_robust_without_intercept: Regression [Origin], Ols::default().intercept(false).robust(Robust::Hc3);
    ridge: Regression, Ridge::default().lambda(5.0);
    lasso: Regression, Lasso::default().lambda(5.0);
    elastic_net: Regression, ElasticNet::default().lambda(5.0).unpenalized(["x1"]);
    pcr: Regression, Pcr::default().components(2);
    tuned_ridge: Regression, Ridge::default().tuned(GivenFolds);
    tuned_lasso: Regression, Lasso::default().tuned(GivenFolds).metric(Metric::Mae);
    tuned_pcr: Regression, Pcr::default().tuned(GivenFolds).one_se(true);
    swept_elastic_net: Regression,
        Sweep::new("alpha", &[0.2, 0.9], Simpler::Larger, |alpha| ElasticNet::default().alpha(alpha)).tuned(GivenFolds);
    standardized: Regression, Standardize.then(Ridge::default().lambda(5.0).standardize(false));
    imputed_and_expanded: Regression [Origin], Impute.then(Expand::default().degree(2).interactions(true).then(Lasso::default())).tuned(GivenFolds);
    all_levels: Regression [Origin], AllLevels.then(Ols::default().intercept(false));
    filled_with_every_level: Regression, FillGaps.then(EveryLevel::default().then(Ridge::default().lambda(5.0)));
    finished: Regression, Finished;
    blend: ThreeClasses, Blend::new([(1.0, AnyLearner::new(Lda::default())), (3.0, AnyLearner::new(Logistic::default()))]);
    backfill: Regression,
        Backfill { period: "x1".to_owned(), earlier: AnyLearner::new(Ols::default()), later: AnyLearner::new(Ridge::default().lambda(5.0)) };
    components: Regression, Pca::default().components(3).then(Ols::default());
    best_subset: Regression, Search::new(Ols::default());
    stepwise_by_folds: Regression,
        Search::new(Ridge::default().lambda(1.0)).method(SearchMethod::Both).criterion(Criterion::cross_validation(GivenFolds));
    averaged: Regression, Search::new(Ols::default()).averaged();
    zheng_loh: Regression, ZhengLoh::default();
    logistic: TwoClasses, Logistic::default();
    firth: TwoClasses, Logistic::default().firth(true);
    probit: TwoClasses, Probit::default();
    multinomial: ThreeClasses, Logistic::default();
    poisson: Counts, Poisson::default();
    lasso_logistic: TwoClasses, Logistic::default().lasso().tuned(GivenFolds);
    ridge_multinomial: ThreeClasses, Logistic::default().ridge().lambda(2.0);
    elastic_net_poisson: Counts, Poisson::default().elastic_net(0.5).lambda(2.0);
    selected_logistic: TwoClasses, Search::new(Logistic::default());
    averaged_multinomial: ThreeClasses, Search::new(Logistic::default()).averaged();
    regression_route: TwoClasses, RegressionRoute::new(Ols::default());
    regression_route_of_three: ThreeClasses, RegressionRoute::new(Ridge::default().lambda_grid([1.0, 100.0])).tuned(GivenFolds);
    lda: ThreeClasses, Lda::default();
    shrunken_lda: TwoClasses, Lda::default().shrinkage(Shrinkage::Auto).priors([0.4, 0.6]);
    qda: ThreeClasses, Qda::default().shrinkage(Shrinkage::Fixed(0.1));
    fisher: TwoClasses, Fisher::default();
    kernel_fisher: TwoClasses, KernelFisher::default().tuned(GivenFolds);
    naive_bayes: ThreeClasses, NaiveBayes::default().density_of(["x1"], Density::Kernel);
    costs: TwoClasses, Costs::of_two(1.0, 1.5).unwrap().over(Logistic::default().ridge()).tuned(GivenFolds);
    tree: ThreeClasses, Tree::default().tuned(GivenFolds);
    regression_tree: Regression, Tree::default().min_leaf(3).leaves(8);
    knn: ThreeClasses, Knn::default().tuned(GivenFolds);
    regression_knn: Regression, Knn::default().neighbors(4);
    linear_svm: ThreeClasses, Svm::default().kernel(Kernel::Linear).cost(1.0);
    svm: TwoClasses, Svm::default().cost(1.0);
    adaboost: ThreeClasses, AdaBoost::default().rounds(20).calibrated_on(GivenFolds);
    boosting: ThreeClasses, Boosting::default().min_leaf(10).rounds(10);
    regression_boosting: Regression,
        Boosting::default().row_share(1.0).column_share(1.0).split_noise(0.0).leaves(4).learning_rate(0.2).min_leaf(10).stopping_on(GivenFolds);
    regularized_boosting: TwoClasses [Chance], Boosting::default().learning_rate(0.2).stopping_on(GivenFolds);
    calibrated_svm: ThreeClasses [Chance], Svm::default().calibrated_on(GivenFolds).tuned(GivenFolds);
    deep_adaboost: TwoClasses [Chance], AdaBoost::new(Tree::default().max_depth(3).unpruned()).rounds(12).calibrated_on(GivenFolds);
    forest: ThreeClasses [Chance], Forest::default().trees(10);
    regression_forest: Regression [Chance], Forest::default().trees(10);
    bagged_logistic: TwoClasses [Chance], Bagging::new(Logistic::default()).bags(5);
    network: ThreeClasses [Chance], Network::default().hidden(3);
    regression_network: Regression [Chance], Network::default().hidden_grid([1, 2]).tuned(GivenFolds);
}
