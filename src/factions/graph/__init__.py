"""The one graph type, and what can be read off it without solving anything."""

from factions.graph.core import Graph

__all__ = ["Graph"]
