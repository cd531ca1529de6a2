"""Builds, checks and releases the packages. See docs/releasing.md."""
