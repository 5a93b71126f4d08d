//! A column's cells, grouped or read as numbers.

use std::borrow::Cow;

use foldhash::HashMap;

/// Cells that are alike, in the order in which they first appear.
#[derive(Default)]
pub struct Groups<'a> {
    /// The first of each group.
    pub examples: Vec<Cow<'a, str>>,
    /// For each cell, its group.
    pub codes: Vec<usize>,
}

impl<'a> Groups<'a> {
    pub fn of_equals(cells: impl Iterator<Item = Cow<'a, str>>) -> Self {
        let (mut groups, mut known) = (Self::default(), HashMap::default());
        for cell in cells {
            let code = *known.entry(cell).or_insert_with_key(|cell| groups.open(cell.clone()));
            groups.codes.push(code);
        }
        groups
    }

    /// Cells of one shape differ only in their digits, and agree in which runs of digits start with a zero.
    pub fn of_shapes(cells: impl Iterator<Item = Cow<'a, str>>) -> Self {
        let (mut groups, mut known, mut shape) = (Self::default(), HashMap::<Vec<u8>, usize>::default(), Vec::new());
        for cell in cells {
            let mut before = b' ';
            shape.clear();
            shape.extend(cell.bytes().map(|byte| {
                let is_masked = byte.is_ascii_digit() & ((byte != b'0') | before.is_ascii_digit());
                before = byte;
                if is_masked { b'1' } else { byte }
            }));
            let code = known.get(&shape).copied();
            let code = code.unwrap_or_else(|| *known.entry(shape.clone()).or_insert(groups.open(cell)));
            groups.codes.push(code);
        }
        groups
    }

    fn open(&mut self, example: Cow<'a, str>) -> usize {
        self.examples.push(example);
        self.examples.len() - 1
    }
}

/// How a column's numbers are written.
pub struct Spelling<'a> {
    pub decimal_mark: u8,
    /// Before or after each number.
    pub unit: &'a str,
}

impl Spelling<'_> {
    /// NaN for a cell that is not a number in ASCII. Marks between thousands are dropped wherever they stand.
    pub fn numbers<'a>(&self, cells: impl Iterator<Item = Cow<'a, str>>) -> Vec<f64> {
        let mut plain = Vec::new();
        cells.map(|cell| self.number(&cell, &mut plain).unwrap_or(f64::NAN)).collect()
    }

    fn number(&self, cell: &str, plain: &mut Vec<u8>) -> Option<f64> {
        if self.decimal_mark == b'.'
            && let Ok(number) = cell.parse()
        {
            return Some(number);
        }
        let cell = cell.trim();
        let digits = cell.strip_suffix(self.unit).or_else(|| cell.strip_prefix(self.unit))?.bytes();
        plain.clear();
        plain.extend(digits.filter_map(|byte| match byte {
            _ if byte == self.decimal_mark => Some(b'.'),
            b'.' | b',' | b' ' | b'\'' => None,
            _ => Some(byte),
        }));
        str::from_utf8(plain).ok()?.parse().ok()
    }
}
