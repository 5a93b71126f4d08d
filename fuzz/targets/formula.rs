//! Any text is refused, or is a formula that prints as text which reads back as the very same tree.

#![no_main]

use parsimon_numeric::infix::{self, Notation};
use parsimon_numeric::is_formula;
use parsimon_tree::{SyntaxError, Tree};

fn parse(text: &str) -> Result<(Tree, Vec<String>), SyntaxError> {
    let mut names: Vec<String> = Vec::new();
    let tree = infix::parse(text, |name| {
        Ok(names.iter().position(|known| known == name).unwrap_or_else(|| {
            names.push(name.into());
            names.len() - 1
        }))
    })?;
    Ok((tree, names))
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok((tree, names)) = parse(text) else { return };
    assert!(is_formula(&tree));
    let printed = infix::print(&tree, |column| &names[column]);
    let (again, same_names) = parse(&printed).unwrap_or_else(|error| panic!("{printed:?}: {error}"));
    // The fingerprint tells 0.0 from -0.0.
    assert_eq!((&tree, tree.fingerprint(), &names), (&again, again.fingerprint(), &same_names), "{printed:?}");
    for notation in [Notation::NumPy, Notation::C, Notation::Excel] {
        infix::export(&tree, notation, |column| format!("x{column}"));
    }
});
