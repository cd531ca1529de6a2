"""The variants of each shader. Every module here has a `variants()`."""

import importlib
import pkgutil

from tools.shaders.variant import Variant


def all_variants(with_direct3d: bool = False) -> list[Variant]:
    """Sorted by name. A device takes the first of each name whose needs it meets."""
    found: dict[str, Variant] = {}
    for module in pkgutil.iter_modules(__path__):
        for variant in importlib.import_module(f"{__name__}.{module.name}").variants():
            if found.setdefault(variant.name, variant) is not variant:
                raise ValueError(f"two shaders are named {variant.name}")
    wanted = [name for name in sorted(found) if with_direct3d or not found[name].needs.cannot_link]
    return [form for name in wanted for form in found[name].forms()]
