//! Scores as a table with a row for each set of rows.

use outsample::risk::{
    ClassificationScores, CrossValidation, RegressionScores, Scores, format_number,
};
use report::{Column, Table};

/// A score's heading, and how to read it off.
type Field<S> = (&'static str, fn(&S) -> Option<f64>);

const REGRESSION: [Field<RegressionScores>; 6] = [
    ("root MSPE", |scores| Some(scores.root_mspe)),
    ("MSPE", |scores| Some(scores.mspe)),
    ("R²", |scores| scores.r2),
    ("rank IC", |scores| scores.ic),
    ("rank IC by date", |scores| {
        scores.ic_by_date.as_ref().map(|dated| dated.mean)
    }),
    ("its sd", |scores| scores.ic_by_date.as_ref()?.sd),
];

const CLASSIFICATION: [Field<ClassificationScores>; 5] = [
    ("error rate", |scores| Some(scores.error_rate)),
    ("errors", |scores| Some(scores.errors)),
    ("log loss", |scores| scores.log_loss),
    ("Brier", |scores| scores.brier),
    ("AUC", |scores| scores.auc),
];

/// The table of these (name, number of rows, scores), without any score that none of them has.
pub fn table(lines: &[(&str, usize, &Scores)]) -> Table {
    fn columns<S>(
        fields: &[Field<S>],
        scores: &[Option<&S>],
    ) -> Vec<(&'static str, Vec<Option<f64>>)> {
        fields
            .iter()
            .map(|(heading, read)| {
                (
                    *heading,
                    scores.iter().map(|scores| scores.and_then(read)).collect(),
                )
            })
            .collect()
    }
    let mut all = columns(
        &REGRESSION,
        &lines
            .iter()
            .map(|line| line.2.regression())
            .collect::<Vec<_>>(),
    );
    all.extend(columns(
        &CLASSIFICATION,
        &lines
            .iter()
            .map(|line| line.2.classification())
            .collect::<Vec<_>>(),
    ));
    all.retain(|(_, values)| values.iter().any(Option::is_some));
    let headings = [Column::left("scored on"), Column::right("rows")]
        .into_iter()
        .chain(all.iter().map(|(heading, _)| Column::right(*heading)));
    Table::new(headings).rows(lines.iter().enumerate().map(|(line, (name, rows, _))| {
        let values = all
            .iter()
            .map(|(_, values)| values[line].map_or_else(String::new, format_number));
        [(*name).to_owned(), rows.to_string()]
            .into_iter()
            .chain(values)
            .collect::<Vec<_>>()
    }))
}

/// The confusion matrix, true classes down the side.
pub fn confusion(name: &str, classes: &[String], scores: &ClassificationScores) -> Table {
    let headings = [Column::left("true \\ predicted")]
        .into_iter()
        .chain(classes.iter().map(Column::right));
    let row = |(class, counts): (&String, &Vec<f64>)| {
        [class.clone()]
            .into_iter()
            .chain(counts.iter().copied().map(format_number))
            .collect::<Vec<_>>()
    };
    Table::new(headings)
        .caption(format!("Confusion on {name}"))
        .rows(classes.iter().zip(&scores.confusion).map(row))
}

/// The pooled IC is biased by the folds' differing means, so tables show it net of them.
pub fn net_of_fold_means(cv: &CrossValidation) -> Scores {
    let mut scores = cv.scores.clone();
    if let Scores::Regression(pooled) = &mut scores {
        pooled.ic = cv.net_ic;
    }
    scores
}
