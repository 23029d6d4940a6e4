import pytest

import profile_loader
from helpers.node_loader import node_process


@pytest.fixture
def node():
    with node_process() as process:
        yield process


@pytest.fixture(params=["python", "typescript"])
def load(request, node):
    """Each loader's, under the Python one's names."""
    return node.load if request.param == "typescript" else profile_loader.load
