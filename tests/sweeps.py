import pytest


def sweep(cases, sample):
    """Parameters of which the default suite runs only `sample`, and --thorough all."""
    cases = list(cases)
    assert all(case in cases for case in sample)
    return [
        pytest.param(*case, marks=() if case in sample else pytest.mark.thorough) for case in cases
    ]


def first_of(values, count):
    """The same for one parameter, whose first `count` values are the sample."""
    cases = [(value,) for value in values]
    return sweep(cases, cases[:count])
