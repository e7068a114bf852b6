"""Scores Tocsin on labelled files. Each task is a module with an `evaluate` function."""
