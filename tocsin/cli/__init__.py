"""The command line. Imports that are slow stay inside the commands that need them."""

from collections.abc import Callable
from typing import Any

Command = Callable[..., Any]
