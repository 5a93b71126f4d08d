//! What the fuzzers of stored runs share.

use serde_json::Value;

/// Whether settings ask for little work, so that a slow input is a finding.
pub fn is_small(value: &Value) -> bool {
    match value {
        Value::Array(values) => values.iter().all(is_small),
        Value::Object(values) => values.values().all(is_small),
        value => value.as_f64().is_none_or(|number| number <= 15.0),
    }
}
