"""What has to stay true for a decision to hold, and the news that puts it in doubt."""
