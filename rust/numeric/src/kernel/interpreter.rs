//! Runs a tape, one tile of rows at a time, so that every intermediate column stays in the first-level cache.
#![allow(unsafe_code, reason = "an instruction may overwrite its own argument, and bounds are checked once a tape")]

use std::ptr::null_mut;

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

/// A bank's first column, and the distance between its columns.
type Place<T> = (*mut T, usize);

/// A tape with storage that is known to be large enough for it. Only [`start`] makes one.
pub struct Job<'a, T> {
    tape: &'a Tape,
    rows: usize,
    banks: [Place<T>; 4],
    /// The inputs, if they lie apart rather than in their bank.
    slices: &'a [&'a [T]],
}

/// Fills `outputs`, padding included, from the rows of `inputs` that begin at `first_row`.
pub(crate) fn run<T: Real>(
    tape: &Tape,
    inputs: &Columns<T>,
    first_row: usize,
    scratch: &mut Scratch<T>,
    outputs: &mut Columns<T>,
) {
    let rows = outputs.rows().next_multiple_of(ROW_STEP);
    assert!(tape.inputs <= inputs.count(), "the formula uses a column that the table lacks");
    assert!(tape.outputs <= outputs.count() && first_row + rows <= inputs.stride());
    let inputs = (inputs.all().as_ptr().wrapping_add(first_row).cast_mut(), inputs.stride());
    start(tape, rows, (inputs, &[]), scratch, (outputs.all_mut().as_mut_ptr(), outputs.stride()));
}

/// The same for a tape with one output, on slices of one length, which is a multiple of 16.
pub(crate) fn run_on_slices<T: Real>(tape: &Tape, inputs: &[&[T]], scratch: &mut Scratch<T>, output: &mut [T]) {
    assert!(tape.inputs <= inputs.len() && inputs.iter().all(|input| input.len() == output.len()));
    assert!(tape.outputs == 1 && output.len().is_multiple_of(ROW_STEP));
    start(tape, output.len(), ((null_mut(), 0), inputs), scratch, (output.as_mut_ptr(), 0));
}

#[inline]
fn start<T: Real>(
    tape: &Tape,
    rows: usize,
    (inputs, slices): (Place<T>, &[&[T]]),
    Scratch { numbers, registers }: &mut Scratch<T>,
    outputs: Place<T>,
) {
    numbers.reshape(tape.numbers.len(), ROW_STEP);
    for (vector, &number) in numbers.all_mut().chunks_exact_mut(ROW_STEP).zip(&tape.numbers) {
        vector.fill(T::of(number));
    }
    registers.reshape(tape.registers, TILE_BYTES / size_of::<T>());

    let mut banks = [(null_mut(), 0); 4];
    banks[Bank::Number as usize] = (numbers.all_mut().as_mut_ptr(), numbers.stride());
    banks[Bank::Input as usize] = inputs;
    banks[Bank::Register as usize] = (registers.all_mut().as_mut_ptr(), registers.stride());
    banks[Bank::Output as usize] = outputs;
    T::execute(Job { tape, rows, banks, slices });
}

#[inline(always)]
pub(super) fn interpret<S: Simd, T: Real>(simd: S, Job { tape, rows, mut banks, slices }: Job<T>) {
    // Without registers there is nothing to keep in the cache, and one long loop streams faster.
    let tile = if tape.registers == 0 { rows.max(1) } else { TILE_BYTES / size_of::<T>() };
    let lanes = T::Native::<S>::LEN;
    for start in (0..rows).step_by(tile) {
        let rows = tile.min(rows - start);
        for instruction in &tape.code {
            let locate = |operand: Operand| {
                if let Some(slice) = slices.get(operand.index())
                    && operand.bank() == Bank::Input as usize
                {
                    return (slice.as_ptr().wrapping_add(start).cast_mut(), lanes);
                }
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
            // SAFETY: the callers of `start` checked that the tape's columns are there, each with the tile's rows (a
            // number has one vector, and does not move). A vector's array is `lanes` values of `T`. Inputs are never
            // results.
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
