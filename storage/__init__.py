"""Tables, queries and migrations. Private: the public Python API is the `moot` module."""
