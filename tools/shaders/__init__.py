"""Compiles the Slang shaders, in every variant, into a C++ table."""
