"""The Slack process: takes in messages, leads or stands by, and feeds the outbox."""
