"""Whether a debate answers labelled questions better than one call, or a vote."""
