from dataclasses import dataclass


@dataclass
class Summary:
    """What a run has done so far."""

    articles: int = 0  # analysed by this run
    repeats: int = 0  # skipped, as analysed before
    rejected: int = 0
    reports: int = 0
