//! Any text is refused, or is a grammar whose programs are valid, and read back from their text and their sentences.

#![no_main]

use parsimon_evolve::init::Sprouts;
use parsimon_evolve::{Limits, stream};
use parsimon_tree::{Grammar, Primitive, Tree, bnf, derive};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(productions) = bnf::parse(text) else { return };
    let mut types: Vec<String> = Vec::new();
    for production in &productions {
        assert_eq!(production.pieces.len(), production.inputs.len() + 1);
        if !types.contains(&production.output) {
            types.push(production.output.clone());
        }
    }
    let kind = |name: &String| types.iter().position(|known| known == name).expect("every nonterminal has a rule");
    let primitives = productions.iter().enumerate().map(|(place, production)| Primitive {
        output: kind(&production.output),
        inputs: production.inputs.iter().map(kind).collect(),
        ..Primitive::untyped(format!("p{place}"), 0)
    });
    let Ok(grammar) = Grammar::new(types.clone(), primitives.collect()) else { return };

    let mut tree = Tree::default();
    Sprouts::default().grow(&grammar, 0, Limits { length: 30, ..Limits::NONE }, &mut stream(&[0]), &mut tree);
    assert!(grammar.accepts(&tree));
    assert_eq!(grammar.parse(&grammar.print(&tree)).as_ref(), Ok(&tree));
    let pieces = |symbol| &productions[symbol as usize].pieces[..];
    let letters: usize = tree.iter().flat_map(|node| pieces(node.symbol)).map(String::len).sum();
    let sentence = bnf::sentence(&tree, pieces);
    assert_eq!(sentence.len(), letters);
    let all_pieces: Vec<_> = productions.iter().map(|production| production.pieces.clone()).collect();
    if let Ok(derived) = derive(&grammar, &all_pieces, &sentence) {
        assert!(grammar.accepts(&derived) && bnf::sentence(&derived, pieces) == sentence);
    }
});
