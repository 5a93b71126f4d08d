//! Any text is refused, or is a grid whose every column can be grouped and read as numbers.

#![no_main]

use parsimon_cells::{Grid, Groups, Spelling};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(grid) = Grid::new(text, b',') else { return };
    let rows = 0..grid.lines.len();
    assert!(grid.lines.is_sorted_by(|a, b| a < b) && rows.clone().all(|row| grid.reach(row) <= grid.width(row)));
    for place in 0..3 {
        let column = || rows.clone().map(|row| grid.cell(row, place));
        let equals = Groups::of_equals(column());
        assert!(column().eq(equals.codes.iter().map(|&code| equals.examples[code].clone())));
        assert!(Groups::of_shapes(column()).examples.len() <= equals.examples.len());
        assert_eq!(Spelling { decimal_mark: b',', unit: "€" }.numbers(column()).len(), rows.len());
    }
});
