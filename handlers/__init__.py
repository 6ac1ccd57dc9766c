"""Every way in. Private: the public Python API is the `moot` module."""
