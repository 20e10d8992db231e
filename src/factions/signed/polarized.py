"""Opposed groups among neutral nodes."""

from factions.signed.polarity.result import PolarizedResult

__all__ = ["PolarizedResult"]
