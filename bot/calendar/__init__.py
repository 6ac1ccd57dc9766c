"""Days, times and schedules as people type them."""
