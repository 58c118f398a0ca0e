import pytest


@pytest.fixture(params=["octave", "openblas"], ids=["reference", "openblas"])
def either_blas(request):
    return request.getfixturevalue(request.param)
