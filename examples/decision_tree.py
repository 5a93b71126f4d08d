"""Evolves decision trees for the iris flowers from a BNF grammar, and prints the front of errors against length."""

import numpy as np
from parsimon import gp
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split

iris = load_iris()
X, X_test, y, y_test = train_test_split(iris.data, iris.target, stratify=iris.target, random_state=0)
features, species = ["sepal_length", "sepal_width", "petal_length", "petal_width"], iris.target_names.tolist()

grammar = gp.Grammar.from_bnf(
    f"""
    <tree>      ::= (<tree> if <feature> < <threshold> else <tree>) | {" | ".join(species)}
    <feature>   ::= {" | ".join(features)}
    <threshold> ::= {" | ".join(str(quarters / 4) for quarters in range(1, 32))}
    """,
    {
        # The inputs are whole columns, so one call classifies every flower.
        "(<tree> if <feature> < <threshold> else <tree>)": lambda yes, x, limit, no: np.where(x < limit, yes, no),
        **{name: label for label, name in enumerate(species)},
    },
    inputs=features,
)
problem = gp.Problem(grammar, lambda tree: np.sum(tree(*X.T) != y))
run = gp.evolve(problem, search="nsga2", init="ptc2", population_size=200, max_generations=40, random_state=0)

for tree in run.front:
    print(f"{tree.fitness:3.0f} errors, test accuracy {np.mean(tree(*X_test.T) == y_test):.2f}: {tree.sentence}")
