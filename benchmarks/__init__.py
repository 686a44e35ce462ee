"""Measurements of speed, and simulations of the statistical methods. Run each as `python -m benchmarks.NAME`."""
