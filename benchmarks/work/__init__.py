"""Measures the work behind a decision: `python -m benchmarks.work --help`.

Moot is driven through its command line, and watched through a proxy in front of its model.
"""
