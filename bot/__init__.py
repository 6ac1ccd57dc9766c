"""What Moot does. Private: the public Python API is the `moot` module."""
