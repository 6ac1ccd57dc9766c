"""What is written to Slack and read from it."""
