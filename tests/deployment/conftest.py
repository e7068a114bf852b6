import pytest

from tests.deployment.harness import scratch_deployment


@pytest.fixture
def deployment(tmp_path):
    with scratch_deployment(tmp_path) as made:
        yield made
