"""Files in, a Study out: `open_study("results/")`."""

from .loading import open_study

__all__ = ["open_study"]
