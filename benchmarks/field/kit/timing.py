"""Times one step of ours and of the peer's, in turns."""

import collections
import contextlib
import statistics
import sys
from collections.abc import Sequence
from typing import Any

from contender import KIT, Contender, ContenderError, player
from workloads import recording_name

_DEAREST = 10


def dearest(dispatches: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """By shader, as a step runs each many times."""
    times = collections.defaultdict(list)
    for each in dispatches:
        times[each["op"], each["shader"]].append(each["seconds"])
    rows = [
        {"op": op, "shader": shader, "count": len(own), "seconds": sum(own)}
        for (op, shader), own in times.items()
    ]
    return sorted(rows, key=lambda row: -row["seconds"])[:_DEAREST]


def time_step(
    case: tuple[str, str, str],
    backends: Sequence[str],
    modes: Sequence[str],
    rounds: int,
    deadline: float,
) -> dict[str, Any]:
    """`case` is a size, a workload and a precision. `modes` are the peer's."""
    result: dict[str, Any] = {"name": case[1], "precision": case[2], "ours": {}, "peer": {}}
    running: dict[tuple[str, str], Contender] = {}
    times = collections.defaultdict(list)

    def ask_all(request: str, of: str | None = None) -> dict[tuple[str, str], Any]:
        answers = {}
        for (side, name), contender in list(running.items()):
            try:
                if of in (None, side):
                    answers[side, name] = contender.ask(request)
            except (ContenderError, TimeoutError) as error:
                result[side][name] = {"problem": str(error) or "the time ran out"}
                del running[side, name]
        return answers

    with contextlib.ExitStack() as stack:
        for backend in backends:
            running["ours", backend] = stack.enter_context(
                player(recording_name(*case), backend, deadline)
            )
        for mode in modes:
            peer = Contender([sys.executable, KIT / "peer.py", *case, mode], deadline)
            running["peer", mode] = stack.enter_context(contextlib.closing(peer))
        for (side, name), answer in ask_all("warm").items():
            result[side][name] = answer
        for _ in range(rounds):
            for (side, name), answer in ask_all("time").items():
                times[side, name].append(answer["seconds"])
                result[side][name].update(answer, seconds=statistics.median(times[side, name]))
        for (side, name), answer in ask_all("trace", of="ours").items():
            result[side][name]["dearest"] = dearest(answer["dispatches"])
    return result
