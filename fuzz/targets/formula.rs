//! Any text is refused, or is a formula that prints as text which reads back as the very same tree.
//! What comes before each `;` defines an operator.

#![no_main]

use parsimon_numeric::infix::{self, Notation};
use parsimon_numeric::{Definitions, Token, is_formula};
use parsimon_tree::{Node, SyntaxError, Tree};

/// `names` gathers the columns.
fn parse(text: &str, definitions: &Definitions, names: &mut Vec<String>) -> Result<Tree, SyntaxError> {
    infix::parse_with(text, definitions, |name| {
        Ok(names.iter().position(|known| known == name).unwrap_or_else(|| {
            names.push(name.into());
            names.len() - 1
        }))
    })
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (mut definitions, (preamble, text)) = (Definitions::default(), text.rsplit_once(';').unwrap_or(("", text)));
    preamble.split(';').for_each(|definition| _ = definitions.define(definition));
    let mut names = Vec::new();
    let Ok(tree) = parse(text, &definitions, &mut names) else { return };
    let Ok(tree) = definitions.try_spell_out(tree) else { return };
    assert!(is_formula(&tree));
    let printed = infix::print(&tree, |column| &names[column]);
    let again =
        parse(&printed, &Definitions::default(), &mut names).unwrap_or_else(|error| panic!("{printed:?}: {error}"));
    if preamble.is_empty() {
        // The fingerprint tells 0.0 from -0.0.
        assert_eq!((&tree, tree.fingerprint()), (&again, again.fingerprint()), "{printed:?}");
    }
    // A decimal that a definition held fixed reads back as a constant.
    let meaning = |node: &Node| (Token::of(node).number().map(f64::to_bits).ok_or(node.symbol), node.size);
    assert!(tree.iter().map(meaning).eq(again.iter().map(meaning)), "{printed:?}");
    for notation in [Notation::NumPy, Notation::C, Notation::Excel] {
        infix::export(&tree, notation, |column| format!("x{column}"));
    }
});
