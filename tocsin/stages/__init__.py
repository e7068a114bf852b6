"""Analyse and link: plain batch functions that know nothing of transport."""
