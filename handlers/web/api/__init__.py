"""The JSON API. Each file has a table `OPERATIONS`, which `routes.py` lists."""
