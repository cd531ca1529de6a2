"""Cuts compiled shaders into the pieces from which the plugin puts kernels together as it runs."""
