import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Some tests restart the servers, so one process takes all the tests that use them."""
    for item in items:
        group = "servers" if item.get_closest_marker("servers") else "local"
        item.add_marker(pytest.mark.xdist_group(group))
