"""Pure functions over arrays. What is undefined is NaN, never 0.

SciPy is imported where it is used, because it is slow to load.
"""
