//! Prior knowledge as the user states it. Columns go by their numbers, unless a name may also be an operator's.

use parsimon_numeric::Dimension;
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

impl Knowledge {
    /// The names of those that were given and can rule a formula out.
    pub(crate) fn parameters(&self) -> Vec<&'static str> {
        let given = [
            ("units", self.units.is_some()),
            ("monotonic", !self.monotonic.is_empty()),
            ("bounds", self.bounds != [None; 2]),
            ("template", self.template.is_some()),
            ("max_constants", self.max_constants.is_some()),
            ("max_nesting", !self.max_nesting.is_empty()),
            ("max_argument_length", !self.max_argument_length.is_empty()),
        ];
        given.into_iter().filter_map(|(name, is_given)| is_given.then_some(name)).collect()
    }

    /// For a table with `width` columns.
    pub(crate) fn check(&self, width: usize) -> Result<(), String> {
        let with_units = self.units.iter().flat_map(|units| &units.columns).map(|(column, _)| *column);
        let mut columns = self.monotonic.iter().map(|(column, _)| *column).chain(with_units);
        if columns.any(|column| column >= width) || self.names.len() > width {
            return Err(format!("the knowledge speaks of more columns than the table's {width}"));
        }
        match &self.units {
            Some(units) if units.bases.len() > Dimension::BASES => {
                Err(format!("units may have at most {} base dimensions, not {}", Dimension::BASES, units.bases.len()))
            }
            _ => Ok(()),
        }
    }
}
