# Written by `nox -s table` from python/tensorflow_directml/compat/table.py.
target_platform:
  - "win-64"
python_versions:
  - ">=3.9,<3.15"
numpy_versions:
  - "<2.6"
