"""Has a faster computation stand in for a loop or a call, and for its gradient.

The program traces the graph that it would on the CPU, and saves that. A shim only notes which op
does what. As the function is called on the GPU, a copy runs, with the stand-in in the op's place.
"""

from .notes import Part, StandIn, in_graph, watch_gradients
from .splicing import put_in

__all__ = ["Part", "StandIn", "in_graph", "put_in", "watch_gradients"]
