"""`python -m tensorflow_directml`, for where the scripts folder is not on the PATH."""

import sys

from ._cli import main

sys.exit(main())
