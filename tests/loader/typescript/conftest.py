import pytest

from helpers.node_loader import node_process


@pytest.fixture(scope="module")
def node():
    with node_process() as process:
        yield process
