//! Where the cells of delimited text lie. The text is never copied.

use std::borrow::Cow;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

/// Rows of cells, of any widths. Blank lines are not among them.
pub struct Grid<Text> {
    text: Text,
    /// For each row: where it starts, and then where each of its cells ends, one past the separator.
    bounds: Vec<usize>,
    /// Where each row's bounds begin, and where the last one's end.
    rows: Vec<usize>,
    /// The line on which each row starts, from 1.
    pub lines: Vec<usize>,
}

#[derive(Debug, thiserror::Error)]
#[error("line {0} is not valid CSV; check its quotes")]
pub struct BadQuotes(usize);

impl<Text: AsRef<str>> Grid<Text> {
    /// Spaces may stand around a quoted cell. The `delimiter` is ASCII.
    pub fn new(text: Text, delimiter: u8) -> Result<Self, BadQuotes> {
        let (mut reader, bytes) = (ReaderBuilder::new().delimiter(delimiter).build(), text.as_ref().as_bytes());
        let (mut bounds, mut rows, mut lines, mut at, mut line) = (Vec::new(), vec![0], Vec::new(), 0, 1);
        loop {
            let (blank, start) = (bytes[at..].iter().take_while(|byte| b"\r\n ".contains(byte)).count(), at);
            at += blank;
            if at == bytes.len() {
                return Ok(Self { text, bounds, rows, lines });
            }
            // The break that ended the row above is counted here, with the half of it that may follow.
            line += line_breaks(&bytes[start.saturating_sub(1)..at]);
            lines.push(line);
            bounds.push(at);
            let mut is_last = false;
            while !is_last {
                at += bytes[at..].iter().take_while(|&&byte| byte == b' ').count();
                let (cell, ends_row) = next_cell(&mut reader, &bytes[at..]);
                if cell.starts_with(b"\"") {
                    quoted(&text.as_ref()[at..at + cell.len()]).ok_or(BadQuotes(lines[lines.len() - 1]))?;
                    line += line_breaks(cell);
                }
                bounds.push(at + cell.len() + 1);
                (at, is_last) = (bytes.len().min(at + cell.len() + 1), ends_row);
            }
            rows.push(bounds.len());
        }
    }

    pub fn width(&self, row: usize) -> usize {
        self.rows[row + 1] - self.rows[row] - 1
    }

    /// The cells of a row, up to the last that is not blank.
    pub fn reach(&self, row: usize) -> usize {
        (0..self.width(row)).rposition(|place| !self.cell(row, place).trim().is_empty()).map_or(0, |last| last + 1)
    }

    /// Empty past the end of the row.
    pub fn cell(&self, row: usize, place: usize) -> Cow<'_, str> {
        let Some(&[start, end]) = self.bounds[self.rows[row]..self.rows[row + 1]].get(place..place + 2) else {
            return "".into();
        };
        let cell = self.text.as_ref()[start..end - 1].trim_start_matches(' ');
        quoted(cell).unwrap_or(cell.into())
    }
}

/// The cell that `rest` starts with, without its separator, and whether it ends its row.
fn next_cell<'a>(reader: &mut Reader, rest: &'a [u8]) -> (&'a [u8], bool) {
    let (mut unused, mut length) = ([0; 64], 0);
    while length < rest.len() {
        let (result, read, _) = reader.read_field(&rest[length..], &mut unused);
        length += read;
        if let ReadFieldResult::Field { record_end } = result {
            return (&rest[..length - 1], record_end);
        }
    }
    (rest, true)
}

/// What a cell in quotes holds. The reader takes anything, so a stray quote would silently swallow rows but for this.
fn quoted(cell: &str) -> Option<Cow<'_, str>> {
    let inner = cell.strip_prefix('"')?.trim_end_matches(' ').strip_suffix('"')?;
    if !inner.contains('"') {
        return Some(inner.into());
    }
    inner.split("\"\"").all(|part| !part.contains('"')).then(|| inner.replace("\"\"", "\"").into())
}

fn line_breaks(text: &[u8]) -> usize {
    (0..text.len()).filter(|&at| text[at] == b'\n' || text[at] == b'\r' && text.get(at + 1) != Some(&b'\n')).count()
}
