use std::collections::HashSet;

use parsimon_tree::space::{BigUint, Space, count_by_depth};
use parsimon_tree::{Ephemeral, Grammar, GrammarError, Primitive, Shape, Tree, bnf, depth, distance};

fn primitive(name: &str, output: usize, inputs: &[usize]) -> Primitive {
    Primitive { output, inputs: inputs.into(), ..Primitive::untyped(name, 0) }
}

fn typed() -> Grammar {
    let constant = Primitive { ephemeral: Some(Ephemeral::Choice(vec![-1.5, 2.0])), ..primitive("constant", 0, &[]) };
    let functions = [primitive("neg", 0, &[0]), primitive("if", 0, &[1, 0, 0]), primitive("less", 1, &[0, 0])];
    let primitives = [constant, primitive("x", 0, &[])].into_iter().chain(functions).collect();
    Grammar::new(vec!["number".into(), "truth".into()], primitives).unwrap()
}

fn every_program(grammar: &Grammar, length: usize) -> Vec<Tree> {
    let space = Space::<u64>::new(grammar, length);
    let program = |rank| {
        let mut tree = Tree::default();
        space.unrank(grammar, length, rank, &mut Vec::new(), &mut tree);
        tree
    };
    (0..space.counts(0)[length]).map(program).collect()
}

#[test]
fn ranks_list_each_program_once_and_its_text_parses_back() {
    let grammar = typed();
    // A chain of `neg`; or one `if(less(a, b), c, d)` with the spare nodes as `neg` in any of five places.
    for (length, count) in [(1, 3), (5, 3), (6, 3 + 81), (7, 3 + 81 * 5), (8, 3 + 81 * 15)] {
        let programs = every_program(&grammar, length);
        assert_eq!(programs.iter().map(|tree| grammar.print(tree)).collect::<HashSet<_>>().len(), count);
        assert_eq!(programs.len(), count);
        for tree in programs {
            assert!(grammar.accepts(&tree) && tree.len() == length);
            assert_eq!(grammar.parse(&grammar.print(&tree)).unwrap(), tree);
        }
    }
}

#[test]
fn counts_by_depth_agree_with_the_listed_programs() {
    let (grammar, mut listed) = (typed(), [0u32; 11]);
    for tree in every_program(&grammar, 11) {
        assert_eq!(depth(&tree), Shape::default().measure(&tree).heights[0] as usize);
        listed[depth(&tree) - 1] += 1;
    }
    let counted: Vec<_> = count_by_depth(&grammar, 11).map(|counts| counts[11].clone()).collect();
    assert_eq!(counted, listed.map(BigUint::from));
}

#[test]
fn a_syntax_error_names_its_place() {
    for (text, position, message) in [
        ("neg(y)", 5, "found `y`"),
        ("if(x, x, x)", 4, "type `truth`"),
        ("neg(x", 6, "expected `)`"),
        ("neg(x))", 7, "expected the end"),
        ("", 1, "type `number`"),
    ] {
        let error = typed().parse(text).unwrap_err();
        assert!(error.position == position && error.message.contains(message), "{text}: {error}");
    }
}

#[test]
fn a_type_that_cannot_end_is_refused() {
    let primitives = vec![primitive("x", 0, &[]), primitive("loop", 1, &[1])];
    assert_eq!(Grammar::new(vec!["a".into(), "b".into()], primitives).unwrap_err(), GrammarError::Endless("b".into()));
}

#[test]
fn distance_is_the_share_of_nodes_outside_the_common_top() {
    let [a, b] = ["if(less(x, x), x, neg(x))", "if(less(x, 2.0), x, x)"].map(|text| typed().parse(text).unwrap());
    assert_eq!((distance(&a, &a), distance(&a, &b)), (0.0, 1.0 - 8.0 / 13.0));
}

#[test]
fn bnf_keeps_literal_text_and_places_its_errors() {
    let rules = bnf::parse("<a> ::= <a> < '|'<b> # note\n  | x\n<b> ::= \"\"").unwrap();
    let pieces: Vec<_> = rules.iter().map(|rule| rule.pieces.join("_")).collect();
    assert_eq!(pieces, ["_ < |_", "x", ""]);
    for (text, place) in
        [("<a> ::= x |\n <c>", (2, 2)), ("<a> ::= x | | y", (1, 11)), ("x", (1, 1)), ("<a> ::= 'x", (1, 9))]
    {
        let error = bnf::parse(text).unwrap_err();
        assert_eq!((error.line, error.column), place, "{error}");
    }
}
