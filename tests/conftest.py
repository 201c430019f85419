import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

# Every run draws the same cases, and no case is timed.
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")
# Hypothesis also draws constants from whatever source has been imported so far, which depends on the order of the
# tests. It has no setting against that.
providers._get_local_constants = lambda: providers._local_constants


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Every test that opens a browser is slow, and so are the cases that `slow_for` names."""
    for item in items:
        case = item.name.partition("[")[2]
        words = [word for mark in item.iter_markers("slow_for") for word in mark.args]
        if "browser" in item.fixturenames or any(word in case for word in words):
            item.add_marker(pytest.mark.slow)
