//! Tapes: straight-line programs of whole-column instructions, and the drafts in which they are written.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::Op;

/// Where an operand lives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Bank {
    #[default]
    Number,
    Input,
    /// In a draft, the result of the instruction with that index. On a tape, a tile of scratch space.
    Register,
    Output,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Operand(u32);

impl Operand {
    /// The first number of every tape.
    const ONE: Self = Self::new(Bank::Number, 0);

    pub const fn new(bank: Bank, index: usize) -> Self {
        Self((index as u32) << 2 | bank as u32)
    }

    pub const fn bank(self) -> usize {
        (self.0 & 3) as usize
    }

    pub const fn index(self) -> usize {
        (self.0 >> 2) as usize
    }

    fn register(self) -> Option<usize> {
        (self.bank() == Bank::Register as usize).then_some(self.index())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    pub arguments: [Operand; 2],
    pub result: Operand,
}

/// Every operand's index is below the count of its bank, and every result is a register or an output.
#[derive(Debug, Default)]
pub(crate) struct Tape {
    pub code: Vec<Instruction>,
    pub numbers: Vec<f64>,
    pub inputs: usize,
    pub registers: usize,
    pub outputs: usize,
    free: Vec<Operand>,
}

/// Marks an instruction whose result has no place yet.
const UNPLACED: Operand = Operand::ONE;

/// A tape that is being written, through arithmetic on [`Term`]s.
pub(crate) struct Draft<'a>(RefCell<&'a mut Tape>);

impl<'a> Draft<'a> {
    pub fn new(tape: &'a mut Tape) -> Self {
        tape.code.clear();
        tape.numbers.clear();
        tape.numbers.push(1.0);
        (tape.inputs, tape.registers, tape.outputs) = (0, 0, 0);
        Self(RefCell::new(tape))
    }

    pub fn term(&'a self, operand: Operand) -> Term<'a> {
        Term { draft: self, operand }
    }

    /// Multiplying by this one costs nothing.
    pub fn one(&'a self) -> Term<'a> {
        self.term(Operand::ONE)
    }

    #[inline]
    pub fn number(&'a self, value: f64) -> Term<'a> {
        let numbers = &mut self.0.borrow_mut().numbers;
        numbers.push(value);
        self.term(Operand::new(Bank::Number, numbers.len() - 1))
    }

    #[inline]
    pub fn input(&'a self, column: usize) -> Term<'a> {
        let inputs = &mut self.0.borrow_mut().inputs;
        *inputs = (column + 1).max(*inputs);
        self.term(Operand::new(Bank::Input, column))
    }

    #[inline]
    pub fn call(&'a self, op: Op, arguments: [Operand; 2]) -> Term<'a> {
        let code = &mut self.0.borrow_mut().code;
        code.push(Instruction { op, arguments, result: UNPLACED });
        self.term(Operand::new(Bank::Register, code.len() - 1))
    }

    /// Makes `term` the next output column.
    pub fn output(&'a self, term: Term<'a>) {
        let unplaced = term.operand.register().filter(|&index| self.0.borrow().code[index].result == UNPLACED);
        let index = unplaced.unwrap_or_else(|| self.call(Op::Mul, [term.operand, Operand::ONE]).operand.index());
        let mut tape = self.0.borrow_mut();
        tape.code[index].result = Operand::new(Bank::Output, tape.outputs);
        tape.outputs += 1;
    }

    /// Gives every needed result a register, sharing them so that few stay in the cache, and drops the others.
    /// Going backwards, a register is taken at a result's last use and freed where it is computed.
    pub fn finish(&self) {
        let tape = &mut **self.0.borrow_mut();
        tape.free.clear();
        let mut all_needed = true;
        for index in (0..tape.code.len()).rev() {
            let Instruction { arguments, result, .. } = tape.code[index];
            if result == UNPLACED {
                all_needed = false;
                continue;
            }
            if result.register().is_some() {
                tape.free.push(result);
            }
            for (place, argument) in arguments.into_iter().enumerate() {
                let Some(source) = argument.register() else { continue };
                if tape.code[source].result == UNPLACED {
                    tape.code[source].result = tape.free.pop().unwrap_or_else(|| {
                        tape.registers += 1;
                        Operand::new(Bank::Register, tape.registers - 1)
                    });
                }
                tape.code[index].arguments[place] = tape.code[source].result;
            }
        }
        if !all_needed {
            tape.code.retain(|instruction| instruction.result != UNPLACED);
        }
    }
}

/// A column that a draft can compute.
#[derive(Clone, Copy)]
pub(crate) struct Term<'a> {
    draft: &'a Draft<'a>,
    pub operand: Operand,
}

impl Term<'_> {
    pub fn apply(self, op: Op) -> Self {
        self.combine(op, self)
    }

    pub fn combine(self, op: Op, other: Self) -> Self {
        match (op, self.operand, other.operand) {
            (Op::Mul, Operand::ONE, _) => other,
            (Op::Mul | Op::Div, _, Operand::ONE) => self,
            (_, a, b) => self.draft.call(op, [a, b]),
        }
    }
}

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Op::Neg)
    }
}

macro_rules! arithmetic {
    ($($op:ident $method:ident),*) => {$(
        impl $op for Term<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.combine(Op::$op, other)
            }
        }

        impl $op<f64> for Term<'_> {
            type Output = Self;

            fn $method(self, number: f64) -> Self {
                self.combine(Op::$op, self.draft.number(number))
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);
