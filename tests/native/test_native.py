"""Runs the C++ tests of this folder."""

import sys

import pytest

from tests import validation
from tests.native.build import built, run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they are built on Linux only")


def native_tests(*options):
    output = run(built("native_tests") / "native_tests", *options)
    assert " 0 passed" not in output
    return output


def test_native_tests_pass():
    native_tests()


def test_validation_catches_a_missing_barrier():
    native_tests("--no-skip", "--test-case=dependent shaders without barriers")
    assert "READ_AFTER_WRITE" in validation.take_messages().replace("-", "_")
