"""The panel's turns, and the tools and people that they wait for."""
