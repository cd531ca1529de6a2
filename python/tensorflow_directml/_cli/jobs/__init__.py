"""Generator functions that child.Job runs in a process of their own."""

from typing import Any

from ..outcome import CommandError, summarise


def import_tensorflow() -> Any:
    try:
        import tensorflow
    except Exception as error:
        raise CommandError(
            f"`import tensorflow` fails ({summarise(error)}). Run: tensorflow-directml doctor"
        ) from None
    return tensorflow
