"""What a model may look up: passages of the sources, and figures that code works out."""
