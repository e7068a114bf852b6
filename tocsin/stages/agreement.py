"""How far two answers about an incident's type agree."""

import math
from collections.abc import Mapping


def type_agreement(first: Mapping[str, float], second: Mapping[str, float]) -> float:
    """The Bhattacharyya coefficient: 1 for equal chances, 0 where no type is in both."""
    return sum(math.sqrt(chance * second.get(name, 0)) for name, chance in first.items())
