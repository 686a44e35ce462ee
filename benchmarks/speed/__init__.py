"""Speed beside the tools that people use now: `python -m benchmarks.speed [PART...]`."""
