"""The front door: what people ask of Moot in their own words, led to the use cases of the commands."""
