"""The servers of `scripts/services`, which `make services` starts. Tests only find them.

A test that needs them is marked `servers`, and takes one of these from `harness.py`. Each has a
prefix of its own, clears up after itself, and skips the test if a server is down:

    with scratch_store(Settings.load(**new_settings())) as store:    # Redis and the index
    with scratch_deployment(tmp_path) as deployment:                 # Kafka and workers too

`test_outages.py` kills and restarts them, so two runs at once each need their own: export
another SERVICES_PORT before `make services` and pytest.
"""

import runpy
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "scripts/services"


def services(*arguments, check=True, env=None):
    command = [sys.executable, SCRIPT, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=env)
    assert not (check and done.returncode), done.stderr
    return done.stdout


def home():
    """Where the programs and their data are."""
    return runpy.run_path(SCRIPT)["HOME"]


def parse_settings(exports):
    pairs = (line.removeprefix("export TOCSIN_").split("=", 1) for line in exports.splitlines())
    return {name.lower(): value for name, value in pairs}


@cache
def addresses():
    """The three settings, or none if a server is down."""
    return parse_settings(services("env", check=False))
