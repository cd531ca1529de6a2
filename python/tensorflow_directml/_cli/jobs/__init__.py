"""Generator functions that child.Job runs in a process of their own."""

from typing import Any

from ..outcome import CommandError, summarise


def load_tensorflow() -> Any:
    import tensorflow

    if not hasattr(tensorflow, "config"):  # An uninstall can leave a folder that imports.
        raise ImportError("what Python finds as tensorflow is not a whole TensorFlow")
    return tensorflow


def import_tensorflow() -> Any:
    """For the commands that leave a failure to `doctor`."""
    try:
        return load_tensorflow()
    except Exception as error:
        raise CommandError(
            f"`import tensorflow` fails ({summarise(error)}). Run: tensorflow-directml doctor"
        ) from None
