//! Prior knowledge as the user states it. Columns go by their numbers, unless a name may also be an operator's.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Knowledge {
    /// Of the columns. Only `template` and `costs` need them.
    pub names: Vec<String>,
    pub units: Option<UnitTable>,
    /// Columns, each with whether the formula rises with it.
    pub monotonic: Vec<(usize, bool)>,
    pub bounds: [Option<f64>; 2],
    pub template: Option<String>,
    /// Of operators, columns, and "constant".
    pub costs: Vec<(String, f64)>,
    pub max_constants: Option<usize>,
    /// An outer operator, an inner one, and how deep that may nest inside it.
    pub max_nesting: Vec<(String, String, usize)>,
    /// An operator, with one limit for all its arguments or one for each.
    pub max_argument_length: Vec<(String, Vec<Option<usize>>)>,
}

/// Each unit is given by its exponents of the base dimensions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnitTable {
    pub bases: Vec<String>,
    /// Any other column is a pure number.
    pub columns: Vec<(usize, Vec<f64>)>,
    pub target: Option<Vec<f64>>,
    pub dimensional_constants: bool,
}
