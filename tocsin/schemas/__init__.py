"""The records that pass between stages and are stored. Imports nothing else of Tocsin's."""
