"""The public functions. They work before TensorFlow is imported, and without it."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

from . import _native


@dataclass(frozen=True)
class Adapter:
    """A GPU, or a software stand-in for one, that a driver offers."""

    index: int | None  #: Its number in DML_VISIBLE_DEVICES, if it can be chosen.
    device: int | None  #: The n of TensorFlow's GPU:n, if it is visible.
    name: str
    backend: str
    driver: str
    kind: str  #: "discrete", "integrated" or "software".
    vendor_id: int
    device_id: int
    memory_bytes: int
    hidden: str  #: Why TensorFlow does not see it, or "".


@dataclass(frozen=True)
class MemoryInfo:
    """The memory of TensorFlow's GPU:`device`, in bytes."""

    device: int
    in_use: int  #: Held by live tensors.
    peak: int  #: The most that has been in use.
    reserved: int  #: Taken from the driver, whether in use or cached.
    budget: int  #: The most that will be reserved.


@dataclass(frozen=True)
class Stats:
    """Totals for all devices since the process started."""

    dispatches: int  #: Shaders launched.
    submissions: int  #: Batches of work sent to a GPU.
    readbacks: int  #: Copies from a GPU to the host.
    fallbacks: dict[str, int]  #: How often each op ran on the host instead.
    readback_bytes: int = 0  #: What the readbacks copied.
    uploads: int = 0  #: Copies from the host to a GPU.
    upload_bytes: int = 0  #: What the uploads copied.
    shape_fallbacks: int = 0  #: Ops on small int32 tensors, which `fallbacks` leaves out.


def adapters() -> list[Adapter]:
    """Lists every adapter found, including those hidden from TensorFlow."""
    return [Adapter(**_fields_of(Adapter, entry)) for entry in _native.query("adapters")]


def memory_info() -> list[MemoryInfo]:
    """Reports the memory of each visible device, in TensorFlow's order."""
    return [MemoryInfo(**_fields_of(MemoryInfo, entry)) for entry in _native.query("memory")]


def stats() -> Stats:
    """Counts the work done so far."""
    return Stats(**_fields_of(Stats, _native.query("stats")))


def empty_cache() -> None:
    """Returns the device memory that no tensor is using to the driver."""
    _native.library().tfdml_empty_cache()


def _fields_of(record: Any, entry: dict[str, Any]) -> dict[str, Any]:
    """The library may report more than the public records promise."""
    return {field.name: entry[field.name] for field in fields(record)}
