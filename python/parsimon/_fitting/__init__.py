"""Fitting the constants of one formula, and their uncertainty."""
