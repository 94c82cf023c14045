//! Tables of already formatted text.
//!
//! Invariant: every row has exactly one cell for each column.

/// Rows of cells under headed columns.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Table {
    pub(crate) caption: Option<String>,
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        Self {
            caption: None,
            columns: columns.into_iter().collect(),
            rows: Vec::new(),
        }
    }

    /// Sets the line above the table.
    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self {
            caption: Some(caption.into()),
            ..self
        }
    }

    /// Appends a row. A short one is completed with empty cells.
    ///
    /// # Panics
    /// If it has more cells than the table has columns.
    pub fn row(mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        let mut row: Vec<Cell> = cells.into_iter().map(Into::into).collect();
        assert!(
            row.len() <= self.columns.len(),
            "a row of {} cells under {} columns",
            row.len(),
            self.columns.len()
        );
        row.resize(self.columns.len(), Cell::new(""));
        self.rows.push(row);
        self
    }

    /// Appends several rows.
    ///
    /// # Panics
    /// As [`Table::row`].
    pub fn rows(
        self,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Cell>>>,
    ) -> Self {
        rows.into_iter().fold(self, Self::row)
    }

    pub(crate) fn has_headings(&self) -> bool {
        self.columns.iter().any(|column| !column.heading.is_empty())
    }
}

/// A column's heading and alignment. A table whose headings are all empty has no header.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub(crate) heading: String,
    pub(crate) right_aligned: bool,
}

impl Column {
    /// A left-aligned column, for text. Its cells may wrap.
    pub fn left(heading: impl Into<String>) -> Self {
        Self {
            heading: heading.into(),
            right_aligned: false,
        }
    }

    /// A right-aligned column, for numbers. Its cells never wrap.
    pub fn right(heading: impl Into<String>) -> Self {
        Self {
            heading: heading.into(),
            right_aligned: true,
        }
    }
}

/// How the HTML page colours a cell. The terminal shows only the text, which must carry the meaning by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Ordinary text.
    Plain,
    /// A pass, or the winner.
    Good,
    /// A miss or a failure.
    Bad,
    /// Something skipped or of little weight.
    Muted,
}

/// Text with a tone. Strings convert to plain cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub(crate) text: String,
    pub(crate) tone: Tone,
}

impl Cell {
    /// A plain cell.
    pub fn new(text: impl Into<String>) -> Self {
        Self::toned(text, Tone::Plain)
    }

    /// A cell in the given tone.
    pub fn toned(text: impl Into<String>, tone: Tone) -> Self {
        Self {
            text: text.into(),
            tone,
        }
    }

    /// A cell in [`Tone::Good`].
    pub fn good(text: impl Into<String>) -> Self {
        Self::toned(text, Tone::Good)
    }

    /// A cell in [`Tone::Bad`].
    pub fn bad(text: impl Into<String>) -> Self {
        Self::toned(text, Tone::Bad)
    }

    /// A cell in [`Tone::Muted`].
    pub fn muted(text: impl Into<String>) -> Self {
        Self::toned(text, Tone::Muted)
    }
}

impl<Text: Into<String>> From<Text> for Cell {
    fn from(text: Text) -> Self {
        Self::new(text)
    }
}
