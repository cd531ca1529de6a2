"""Messages to the user, in the same form as the plugin library's."""

import contextlib
import sys

PREFIX = "tensorflow-directml: "

_said: set[str] = set()


def warn_once(message: str) -> None:
    # Not warnings.warn, which under -W error would make `import tensorflow` fail.
    if message not in _said and sys.stderr is not None:
        _said.add(message)
        with contextlib.suppress(OSError, ValueError):  # The stream may be closed.
            print(PREFIX + message, file=sys.stderr, flush=True)
