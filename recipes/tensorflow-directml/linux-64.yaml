# Written by `nox -s table` from python/tensorflow_directml/compat/table.py.
target_platform:
  - "linux-64"
tensorflow:
  - "2.17"
  - "2.18"
  - "2.19"
keras:
  - "3.11"
  - "3.15"
  - "3.15"
python_versions:
  - ">=3.9,<3.13"
  - ">=3.9,<3.13"
  - ">=3.9,<3.13"
numpy_versions:
  - ">=1.23,<2"
  - ">=1.26,<2.6"
  - ">=1.26,<2.6"
zip_keys:
  -
    - tensorflow
    - keras
    - python_versions
    - numpy_versions
