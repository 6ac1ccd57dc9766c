"""Text helpers that know nothing of debates: masking, flags, durations, JSON, YAML, files and sentences."""
