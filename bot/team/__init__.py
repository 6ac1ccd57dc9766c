"""What a team has set: its personas and their briefings, and each channel's defaults and background."""
