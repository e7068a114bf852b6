"""The servers of `scripts/services`. Some tests kill and restart them."""

import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]


def services(*arguments, check=True, env=None):
    command = [sys.executable, ROOT / "scripts/services", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=env)
    assert not (check and done.returncode), done.stderr
    return done.stdout


def parse_settings(exports):
    pairs = (line.removeprefix("export TOCSIN_").split("=", 1) for line in exports.splitlines())
    return {name.lower(): value for name, value in pairs}


@cache
def addresses():
    """The three settings, or none if a server is down."""
    return parse_settings(services("env", check=False))
