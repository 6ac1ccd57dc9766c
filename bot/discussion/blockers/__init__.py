"""A standup's updates and blockers."""
