"""The names that a graph offers to game code, and their conversion from C."""

from dataclasses import dataclass

from posecast import _declarations as c
from posecast._native import items_of, string, strings_of

_TYPES = {
    c.BOOL: "bool",
    c.INT: "int",
    c.FLOAT: "float",
    c.ID: "id",
    c.VECTOR: "vector",
    c.TARGET: "target",
    c.TRIGGER: "trigger",
}


@dataclass(frozen=True)
class Graph:
    """The names that a graph offers to game code."""

    parameters: dict[str, str]  # The type of each parameter, as a graph's file spells it.
    variations: list[str]
    slots: list[str]
    layers: list[str]


def graphs_of(native: c.List) -> dict[str, Graph]:
    """Copies a C list of posecast_graph."""
    return {
        string(graph.name): Graph(
            {string(each.name): _TYPES.get(each.type, "unknown") for each in items_of(graph.parameters, c.Parameter)},
            strings_of(graph.variations),
            strings_of(graph.slots),
            strings_of(graph.layers),
        )
        for graph in items_of(native, c.Graph)
    }
