"""Shims for TensorFlow itself."""
