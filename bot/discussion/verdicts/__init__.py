"""Results, votes and verdicts, and what becomes of them."""
