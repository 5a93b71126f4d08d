"""Sentences of BNF grammars, read back into programs."""

import itertools
import operator
import re

import pytest
from parsimon import gp

SUMS = gp.Grammar.from_bnf("<e> ::= <e> <op> <e> | ( <e> ) | <v>\n<op> ::= + | -\n<v> ::= x | 1.0 | é")


def is_balanced(text):
    return text == "" or ("ab" in text and is_balanced(text.replace("ab", "")))


@pytest.mark.parametrize(
    ("rules", "is_sentence"),
    [
        ('<s> ::= <s><s> | a<s>b | ""', is_balanced),
        ('<s> ::= a<s>a | b<s>b | a | b | ""', lambda text: text == text[::-1]),
        ("<s> ::= <s>b | <t>\n<t> ::= <s> | a<t> | a", re.compile("a+b*").fullmatch),
        ('<s> ::= <n><n><s>a<n> | <n>\n<n> ::= <m><m>\n<m> ::= "" | <n>', re.compile("a*").fullmatch),
    ],
)
def test_exactly_the_sentences_of_a_language_are_read(rules, is_sentence):
    grammar = gp.Grammar.from_bnf(rules)
    for text in ("".join(letters) for length in range(9) for letters in itertools.product("ab", repeat=length)):
        if is_sentence(text):
            program = grammar.parse(text)
            assert (program.sentence, grammar.parse(str(program))) == (text, program)
        else:
            with pytest.raises(ValueError, match="as a sentence"):
                grammar.parse(text)


def test_an_unambiguous_grammar_gives_back_the_very_program():
    rules = "<sum> ::= <sum> - <term> | <term>\n<term> ::= <atom> * <term> | <atom>\n<atom> ::= [<sum>] | x | 2"
    grammar = gp.Grammar.from_bnf(rules, {"<sum> - <term>": operator.sub, "<atom> * <term>": operator.mul}, inputs="x")
    problem = gp.Problem(grammar, lambda it: 0)
    for program in gp.evolve(problem, init=gp.RampedUniform(3, 60), max_generations=0, random_state=0).population:
        assert grammar.parse(program.sentence) == program
    assert grammar.parse("x - 2 - 2 * x")(5) == -7


def test_sentences_and_nested_calls_are_seeds():
    seeds = ["x + 1.0", "( é - x ) + x", "e#3(x)"]
    run = gp.evolve(gp.Problem(SUMS, lambda it: 0), seeds=seeds, population_size=3, max_generations=0)
    assert list(map(repr, run.population)) == ["<Program x + 1.0>", "<Program ( é - x ) + x>", "<Program x>"]


def test_the_longest_sentence_is_read():
    assert gp.Grammar.from_bnf("<s> ::= <s>a | a").parse("a" * 10_000).depth == 10_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("é * x", "no sentence goes on with '*', at character 3"),
        ("x + ", "ends too soon"),
        ("x" * 10_001, "at most 10000 characters"),
        ("x + " * 2000 + "x", "too many ways"),
    ],
    ids=range(4),
)
def test_a_fault_is_named(text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        SUMS.parse(text)
