"""Runs without XLA what a program has asked it for."""
