"""What an install is told: the environment, `.env` and `moot.yml`."""
