"""The variants of each shader. Every module here has a `variants()`."""

import importlib
import pkgutil

from tools.shaders.variant import Variant


def all_variants() -> list[Variant]:
    found: dict[str, Variant] = {}
    for module in pkgutil.iter_modules(__path__):
        for variant in importlib.import_module(f"{__name__}.{module.name}").variants():
            if found.setdefault(variant.name, variant) is not variant:
                raise ValueError(f"two shaders are named {variant.name}")
    return [found[name] for name in sorted(found)]
