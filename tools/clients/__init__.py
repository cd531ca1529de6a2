"""Slow checks that run other people's programs on the plugin. Each is a nox task."""
