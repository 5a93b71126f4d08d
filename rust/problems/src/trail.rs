//! The ant's world: a grid of pellets that wraps round at its edges.

use crate::Error;

pub const SANTA_FE: &str = include_str!("santa_fe.txt");

/// A cell's index times four, plus a heading: east, south, west or north.
pub(crate) type Pose = u16;
/// The tables have room for every [`Pose`], so that no look-up needs a bounds check.
pub(crate) const POSES: usize = 1 << Pose::BITS;
pub(crate) const MAX_CELLS: usize = POSES / 4;

pub struct Trail {
    pub(crate) start: Pose,
    /// The cells that hold food.
    pub(crate) pellets: Vec<u16>,
    /// Each pose's successors: after a move, a left turn and a right turn, and then the cell ahead.
    pub(crate) successors: Box<[[u16; 4]; POSES]>,
}

impl Trail {
    /// Reads one row a line: `#` is a pellet and `.` an empty cell. The ant starts on `S`, facing right.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let rows: Vec<&str> = text.lines().map(str::trim).filter(|row| !row.is_empty()).collect();
        let (height, width) = (rows.len(), rows.first().map_or(0, |row| row.chars().count()));
        if height * width > MAX_CELLS {
            return Err(Error(format!("a trail may have at most {MAX_CELLS} cells, not {height} by {width}")));
        }
        let (mut start, mut pellets) = (None, Vec::new());
        for (row, cells) in rows.iter().enumerate() {
            if cells.chars().count() != width {
                return Err(Error(format!("row {row} of the trail is not {width} cells wide, as row 0 is")));
            }
            for (column, mark) in cells.chars().enumerate() {
                let cell = (row * width + column) as u16;
                match mark {
                    '.' => {}
                    '#' => pellets.push(cell),
                    'S' if start.is_none() => start = Some(cell * 4),
                    _ => {
                        let place = format!("row {row}, column {column} of the trail has {mark:?}");
                        return Err(Error(format!("{place}; expected `#`, `.` or a single `S`")));
                    }
                }
            }
        }
        let start = start.filter(|_| !pellets.is_empty());
        let start = start.ok_or_else(|| Error("the trail needs a start, `S`, and at least one pellet, `#`".into()))?;

        let mut successors: Box<[_; POSES]> = vec![[0; 4]; POSES].try_into().expect("one entry a pose");
        for pose in 0..4 * height * width {
            let (cell, heading) = (pose / 4, pose % 4);
            let (down, across) = [(0, 1), (1, 0), (0, width - 1), (height - 1, 0)][heading];
            let ahead = (cell / width + down) % height * width + (cell + across) % width;
            let [left, right] = [3, 1].map(|turn| cell * 4 + (heading + turn) % 4);
            successors[pose] = [ahead * 4 + heading, left, right, ahead].map(|entry| entry as u16);
        }
        Ok(Self { start, pellets, successors })
    }
}
