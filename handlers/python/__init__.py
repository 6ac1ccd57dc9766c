"""What `import moot` gives."""
