"""An install's configuration: the environment, `.env` and `moot.yml`."""
