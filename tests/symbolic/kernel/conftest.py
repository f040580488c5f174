import pytest

from symbolic.kernel import context
from symbolic.numeric.search import witness


@pytest.fixture
def proves():
    """Whether the sides are equal and defined on all of a domain that has a point."""

    def check(left, right, domain=()):
        kernel = context(domain)
        defined = not kernel.undischarged(left) and not kernel.undischarged(right)
        return kernel.equal(left, right) and defined and witness(domain) is not None

    return check
