//! Every learner, each held to the same contract.

use outsample::prelude::*;

use crate::contract::{Task, honours_contract};

macro_rules! contract_tests {
    ($($name:ident: $task:ident, $learner:expr;)+) => {$(
        #[test]
        fn $name() {
            honours_contract(&AnyLearner::new($learner), Task::$task);
        }
    )+};
}

contract_tests! {
    ols: Regression, Ols::default();
    ols_robust_without_intercept: Regression, Ols::default().intercept(false).robust(Robust::Hc3);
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
    imputed_and_expanded: Regression, Impute.then(Expand::default().degree(2).interactions(true).then(Lasso::default())).tuned(GivenFolds);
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
    regression_route: TwoClasses, RegressionRoute(Ols::default());
    regression_route_of_three: ThreeClasses, RegressionRoute(Ridge::default().lambdas([1.0, 100.0])).tuned(GivenFolds);
}
