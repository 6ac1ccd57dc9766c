"""Moot as a tool for other agents. Each file of tools has a table `TOOLS`, which `server.py` lists."""
