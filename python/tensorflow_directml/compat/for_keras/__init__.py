"""Shims for Keras 3, and for Keras 2 and tf-keras."""
