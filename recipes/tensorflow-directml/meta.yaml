# Packs the wheel that nox built, since the shader compiler is not on conda-forge.
# Run it with `nox -s conda`, which sets the two variables and picks a platform's variants.

package:
  name: tensorflow-directml
  version: "{{ environ['TFDML_VERSION'] }}"

source:
  path: "{{ environ['TFDML_UNPACKED_WHEEL'] }}"

build:
  # The library links to neither Python nor TensorFlow, so one package serves every Python.
  python_version_independent: true
  entry_points:
    - tensorflow-directml = tensorflow_directml._cli:main
  binary_relocation: false
  detect_binary_files_with_prefix: false
  {% if target_platform == "linux-64" %}
  # The solver prefers the highest number, and so the newest TensorFlow.
  number: {{ tensorflow.split(".")[1] }}
  string: tf{{ tensorflow.replace(".", "") }}
  {% else %}
  string: pip_tensorflow
  {% endif %}

requirements:
  run:
    - python {{ python_versions }}
    - numpy {{ numpy_versions }}
    {% if target_platform == "linux-64" %}
    - __glibc >=2.28
    - libvulkan-loader
    - tensorflow {{ tensorflow }}.* cpu_*
    - keras {{ keras }}.*
    {% else %}
    - pip
    {% endif %}

# It trains on this machine's own Vulkan driver, which under pixi includes lavapipe.
test:
  files:
    - train_on_device.py
  commands:
    - python train_on_device.py
    - tensorflow-directml doctor

about:
  summary: Train unchanged TensorFlow and Keras programs on AMD, Intel and NVIDIA GPUs
  license: MIT
  license_file: LICENSE
