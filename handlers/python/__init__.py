"""The Python API, which `import moot` exposes."""
