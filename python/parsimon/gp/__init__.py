"""Genetic programming for any problem."""
