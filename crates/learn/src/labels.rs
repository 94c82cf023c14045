//! Numbering labels, such as classes, dates and groups, in their sorted order.

/// Each label's position among the distinct labels, and those labels, sorted.
pub fn number_in_order<L: Ord>(labels: &[L]) -> (Vec<usize>, Vec<&L>) {
    let distinct = distinct(labels);
    (positions(labels, &distinct).collect(), distinct)
}

/// The distinct labels, sorted. They are weeded as they come, so that a few labels take little memory.
pub fn distinct<L: Ord>(labels: &[L]) -> Vec<&L> {
    let (mut distinct, mut rest): (Vec<&L>, _) = (Vec::new(), labels);
    while let Some(next) = rest
        .split_off(..rest.len().min(distinct.len().max(1 << 12)))
        .filter(|next| !next.is_empty())
    {
        distinct.extend(next.chunk_by(|a, b| a == b).map(|run| &run[0]));
        distinct.sort();
        distinct.dedup();
    }
    distinct
}

/// Each label's position among the [`distinct`] ones.
pub fn positions<L: Ord>(labels: &[L], distinct: &[&L]) -> impl Iterator<Item = usize> {
    // Sorted labels, as dates often are, are looked up once for each run.
    let mut last = 0;
    labels.iter().map(move |label| {
        if distinct.get(last) != Some(&label) {
            last = distinct.partition_point(|known| *known < label);
        }
        last
    })
}
