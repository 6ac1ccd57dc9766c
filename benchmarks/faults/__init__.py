"""Debates, standups and loops in real `moot serve` processes while things break. Is anything lost or doubled?

The seed fixes which runs and faults come in which order. Timing is the machine's, so two campaigns differ.
"""
