"""Formulas in other languages, in listings and in JSON. The core writes the operators, and these modules the rest."""
