//! Whatever the bytes, the result is a dataset that accounts for every row, or an error.

use ::parquet::basic::Compression;
use arrow_schema::DataType;
use proptest::prelude::*;
use table::Missing;

use super::*;

/// Near misses of numbers and dates, and any characters at all.
const CELL: &str = "[-0-9,.:/%eQT年 ()]{0,12}|2024-01-0[1-9][T ][-+0-9:.]{0,12}|\\PC{0,3}";

fn parquet_shops() -> Vec<u8> {
    parquet::shops(
        DataType::Date32,
        DataType::Float64,
        DataType::Utf8,
        Compression::UNCOMPRESSED,
    )
}

fn assert_accounts_for_its_rows(bytes: &[u8], roles: &Roles) {
    let Ok(encoded) = encode(bytes, roles) else {
        return;
    };
    assert_eq!(
        (encoded.rows.used, encoded.source_rows.len()),
        (encoded.data.nrows(), encoded.data.nrows())
    );
    let file = saved(bytes);
    let table = Table::read(file.path(), &Format::default()).unwrap();
    let again = matrix(&table.predictors(encoded.data.schema(), true).unwrap());
    assert_eq!(
        (again.nrows(), again.ncols()),
        (table.nrows(), encoded.data.ncols())
    );
}

#[test]
fn a_file_cut_short_is_damaged() {
    for file in [parquet_shops(), workbook::write(&[("Shops", SHOPS)])] {
        assert_refused(read(&file[..file.len() / 2]), &["is not a readable"]);
    }
}

proptest! {
    #[test]
    fn any_cells_are_read_or_refused(
        rows in prop::collection::vec(prop::array::uniform2(CELL), 1..6),
    ) {
        let text: String = rows.iter().map(|[x, y]| format!("{x}\t{y}\n")).collect();
        let roles = Roles {
            missing: Missing::Impute,
            ..target("y")
        };
        assert_accounts_for_its_rows(format!("x\ty\n{text}").as_bytes(), &roles);
    }

    #[test]
    fn any_layout_is_read_or_refused(text in "[ab12,;\"\\r\\n \u{feff}]{0,40}") {
        assert_accounts_for_its_rows(text.as_bytes(), &Roles::default());
    }

    #[test]
    fn damaged_parquet_is_read_or_refused(at: prop::sample::Index, byte: u8) {
        let mut file = parquet_shops();
        *at.get_mut(&mut file) = byte;
        assert_accounts_for_its_rows(&file, &target("sales"));
    }
}
