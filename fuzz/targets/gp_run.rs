//! Any bytes, bare or behind a valid checksum, are refused, or are a run of `gp.evolve` that can be read and continued.

#![no_main]

use std::sync::Arc;

use parsimon_evolve::recipe::Recipe;
use parsimon_evolve::{AnyProblem, Engine, Evolution, Problem};
use parsimon_fuzz::is_small;
use parsimon_problems::Curve;
use serde_json::{Map, Value};

/// The run's own settings, unless they ask for much work.
fn recipe(definition: &str) -> Option<Recipe> {
    let mut settings: Map<String, Value> = serde_json::from_str(definition).ok()?;
    settings.remove("problem");
    let settings = Value::Object(settings);
    is_small(&settings).then(|| serde_json::from_value(settings).ok())?
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // As in seeds.py.
    let curve = Arc::new(Curve::new(&[0.0, 1.0, 2.0], &[1.0, 0.0, 7.0], &[0.5], 0.01).unwrap());
    _ = Evolution::from_bytes(bytes, curve.grammar());
    let Ok(mut evolution) = Evolution::from_bytes(&Evolution::FORMAT.seal(bytes), curve.grammar()) else { return };
    evolution.front();
    let Some(recipe) = recipe(&evolution.definition) else { return };
    let Ok(mut engine) = Engine::new(AnyProblem::new(curve.clone()), recipe, &mut evolution, 1, &|| false) else {
        return;
    };
    if (0..2).all(|_| engine.step(&mut evolution, &mut || false).is_ok()) {
        Evolution::from_bytes(&evolution.to_bytes(), curve.grammar()).expect("what is written can be read");
    }
});
