"""Makes the field kit: see docs/performance.md."""
