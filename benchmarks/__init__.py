"""Run each from the project's folder, alone: `python -m benchmarks.NAME`."""
