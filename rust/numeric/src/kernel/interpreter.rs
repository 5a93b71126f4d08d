//! Runs a tape, one tile of rows at a time, so that every intermediate column stays in the first-level cache.
#![allow(unsafe_code, reason = "an instruction may overwrite its own argument, and bounds are checked once a tape")]

use fearless_simd::SimdFloatElement;
use fearless_simd::prelude::*;

use crate::columns::ROW_STEP;
use crate::tape::{Bank, Operand, Tape};
use crate::{Columns, Real};

/// The size of one register: long enough to hide the cost of decoding an instruction.
const TILE_BYTES: usize = 2048;

#[derive(Default)]
pub(crate) struct Scratch<T> {
    /// Each repeated across a vector, which is read again for every row.
    numbers: Columns<T>,
    registers: Columns<T>,
}

/// A tape with storage that is known to be large enough for it. Only [`run`] makes one.
pub struct Job<'a, T> {
    tape: &'a Tape,
    rows: usize,
    /// For each bank: its first column, and the distance between columns.
    banks: [(*mut T, usize); 4],
}

/// Fills `outputs`, padding included, from the rows of `inputs` that begin at `first_row`.
pub(crate) fn run<T: Real>(
    tape: &Tape,
    inputs: &Columns<T>,
    first_row: usize,
    Scratch { numbers, registers }: &mut Scratch<T>,
    outputs: &mut Columns<T>,
) {
    let rows = outputs.rows().next_multiple_of(ROW_STEP);
    assert!(tape.inputs <= inputs.count(), "the formula uses a column that the table lacks");
    assert!(tape.outputs <= outputs.count() && first_row + rows <= inputs.stride());
    numbers.reshape(tape.numbers.len(), ROW_STEP);
    for (vector, &number) in numbers.all_mut().chunks_exact_mut(ROW_STEP).zip(&tape.numbers) {
        vector.fill(T::of(number));
    }
    registers.reshape(tape.registers, TILE_BYTES / size_of::<T>());

    let mut banks = [(std::ptr::null_mut(), 0); 4];
    banks[Bank::Number as usize] = (numbers.all_mut().as_mut_ptr(), numbers.stride());
    banks[Bank::Input as usize] = (inputs.all().as_ptr().wrapping_add(first_row).cast_mut(), inputs.stride());
    banks[Bank::Register as usize] = (registers.all_mut().as_mut_ptr(), registers.stride());
    banks[Bank::Output as usize] = (outputs.all_mut().as_mut_ptr(), outputs.stride());
    T::execute(Job { tape, rows, banks });
}

#[inline(always)]
pub(super) fn interpret<S: Simd, T: Real>(simd: S, Job { tape, rows, mut banks }: Job<T>) {
    let (tile, lanes) = (TILE_BYTES / size_of::<T>(), T::Native::<S>::LEN);
    for start in (0..rows).step_by(tile) {
        let rows = tile.min(rows - start);
        for instruction in &tape.code {
            let locate = |operand: Operand| {
                let (first, stride) = banks[operand.bank()];
                let step = if operand.bank() == Bank::Number as usize { 0 } else { lanes };
                (first.wrapping_add(operand.index() * stride), step)
            };
            let arguments = [locate(instruction.arguments[0]), locate(instruction.arguments[1])];
            instruction.op.run(Lanewise { simd, arguments, result: locate(instruction.result).0, rows });
        }
        for bank in [Bank::Input, Bank::Output] {
            banks[bank as usize].0 = banks[bank as usize].0.wrapping_add(tile);
        }
    }
}

/// The operands of one instruction on one tile.
pub(crate) struct Lanewise<S, T> {
    simd: S,
    /// Where each argument starts, and how far it moves from one vector to the next.
    arguments: [(*mut T, usize); 2],
    result: *mut T,
    rows: usize,
}

impl<S: Simd, T: Real> Lanewise<S, T> {
    #[inline(always)]
    pub fn map(self, function: impl Fn([T::Native<S>; 2]) -> T::Native<S>) {
        let Self { simd, arguments: [(mut a, a_step), (mut b, b_step)], mut result, rows } = self;
        let lanes = T::Native::<S>::LEN;
        for _ in 0..rows / lanes {
            // SAFETY: `run` checked that each bank has the tape's columns, and each column the tile's rows (a number
            // has one vector, and does not move). A vector's array is `lanes` values of `T`. Inputs are never results.
            unsafe {
                let first = T::Native::<S>::load_array(simd, a.cast::<Array<S, T>>().read());
                let second = T::Native::<S>::load_array(simd, b.cast::<Array<S, T>>().read());
                result.cast::<Array<S, T>>().write(function([first, second]).to_array());
                (a, b, result) = (a.add(a_step), b.add(b_step), result.add(lanes));
            }
        }
    }
}

type Array<S, T> = <<T as SimdFloatElement>::Native<S> as SimdBase<S>>::Array;
