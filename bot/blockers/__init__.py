"""What happens to a standup's blockers between its runs: carrying, clearing and nudging."""
