//! The HTML page and its plots.

use report::{Cell, Column, Document, Plot, Section, Series, Table};

fn body(document: Document) -> String {
    document.to_html().split_once("<body").unwrap().1.to_owned()
}

fn drawn(plot: Plot) -> String {
    body(Document::new("").section(Section::untitled().plot(plot)))
}

/// The strokes of the first path of a class, as canvas coordinates.
fn strokes(page: &str, class: &str) -> Vec<Vec<(i32, i32)>> {
    let path = page
        .split_once(&format!("<path class=\"{class}\" d=\"M"))
        .unwrap()
        .1
        .split_once('"')
        .unwrap()
        .0;
    let point = |pair: &str| {
        pair.split_once(',')
            .map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()))
            .unwrap()
    };
    path.split('M')
        .map(|stroke| stroke.split(' ').map(point).collect())
        .collect()
}

#[test]
fn users_text_stays_text_everywhere() {
    let text = "\"><script>$x$\x1b[2J\u{202e}";
    let plot = Plot::new(text)
        .x_label(text)
        .y_label(text)
        .series(Series::line([(0.0, 0.0), (1.0, 1.0)]).label(text))
        .vertical_line(0.5, text)
        .horizontal_line(0.5, text);
    let table = Table::new([Column::left(text)]).caption(text).row([text]);
    let section = Section::new(text)
        .paragraph(text)
        .note(text)
        .facts([(text, text)])
        .preformatted(text);
    let document = Document::new(text)
        .subtitle(text)
        .sections(vec![section.table(table).plot(plot); 3]);

    let page = document.to_html();
    let terminal = document.to_terminal(200);
    assert!(!page.contains("<script"));
    assert_eq!(
        page.matches(r"&quot;&gt;&lt;script&gt;$x$\u{1b}[2J\u{202e}")
            .count(),
        page.matches("$x$").count()
    );
    assert!(terminal.contains(r"<script>$x$\u{1b}[2J\u{202e}"));
    assert!(![page, terminal].concat().contains(['\x1b', '\u{202e}']));
}

#[test]
fn the_page_refers_to_nothing_outside_itself() {
    let section = Section::new("Plot").plot(Plot::new("").series(Series::bars([(1.0, 2.0)])));
    let page = Document::new("Title").sections(vec![section; 3]).to_html();
    for reference in ["://", "src=", "url(", "@import", "<link"] {
        assert!(!page.contains(reference), "{reference}");
    }
}

#[test]
fn contents_appear_once_there_are_several_headings() {
    let page = |count| {
        body(
            Document::new("")
                .section(Section::untitled())
                .sections(vec![Section::new("A"); count]),
        )
    };
    assert!(!page(2).contains("<nav"));
    assert!(page(3).contains("href=\"#section-4\"") && page(3).contains("id=\"section-4\""));
}

#[test]
fn cells_carry_their_alignment_and_tone() {
    let table =
        Table::new([Column::left("a"), Column::right("b")]).row([Cell::new("x"), Cell::bad("1")]);
    let page = body(Document::new("").section(Section::untitled().table(table)));
    assert!(page.contains("<td>x</td><td class=\"right bad\">1</td>"));
}

#[test]
fn a_log_axis_spaces_decades_evenly_and_y_runs_upwards() {
    let page =
        drawn(
            Plot::new("")
                .log_x()
                .series(Series::line([(1.0, 0.0), (10.0, 1.0), (100.0, 2.0)])),
        );
    assert_eq!(
        strokes(&page, "line"),
        [[(370, 9630), (5000, 5000), (9630, 370)]]
    );
    assert!(!page.contains("legend"));
}

#[test]
fn a_missing_point_breaks_its_line_and_is_counted() {
    let ys = [1.0, 2.0, f64::NAN, 3.0, 4.0, -1.0, 5.0];
    let page = drawn(
        Plot::new("")
            .log_y()
            .series(Series::line((0..).map(f64::from).zip(ys))),
    );
    assert_eq!(
        (strokes(&page, "line").len(), strokes(&page, "dots").len()),
        (2, 1)
    );
    assert!(page.contains("2 of 7 points"));
}

#[test]
fn bars_rise_from_zero_side_by_side() {
    let page = drawn(
        Plot::new("")
            .series(Series::bars([(1.0, 2.0)]))
            .series(Series::bars([(1.0, 1.0)])),
    );
    assert_eq!(
        strokes(&page, "bars"),
        [[(370, 9630), (370, 370), (5000, 370), (5000, 9630)]]
    );
}

#[test]
fn error_bars_and_bands_span_their_intervals() {
    let series = Series::line([(0.0, 0.0), (1.0, 0.0)]);
    let page = drawn(
        Plot::new("")
            .series(series.clone().error_bars([1.0]))
            .series(series.band([1.0, 0.0])),
    );
    assert_eq!(strokes(&page, "whiskers"), [[(370, 9630), (370, 370)]]);
    assert_eq!(
        strokes(&page, "band"),
        [[(370, 9630), (9630, 5000), (9630, 5000), (370, 370)]]
    );
}

#[test]
fn awkward_values_give_finite_coordinates() {
    assert!(drawn(Plot::new("").series(Series::line([]))).contains("nothing to draw"));
    let values = [
        f64::NAN,
        f64::INFINITY,
        f64::MIN,
        -1e300,
        -1.0,
        0.0,
        5e-324,
        1e-300,
        1.0,
        1e300,
        f64::MAX,
    ];
    for (a, b) in values.iter().flat_map(|&a| values.map(|b| (a, b))) {
        for points in [vec![(a, b)], vec![(a, a), (b, b)]] {
            let plot = Plot::new("")
                .series(Series::line(points.clone()).band([a, b]))
                .series(Series::points(points.clone()).error_bars([b]))
                .series(Series::bars(points))
                .vertical_line(a, "")
                .horizontal_line(b, "");
            for page in [drawn(plot.clone()), drawn(plot.log_x().log_y())] {
                assert!(
                    !page.contains("NaN") && !page.contains("inf"),
                    "{a}, {b}: {page}"
                );
            }
        }
    }
}
