"""The checks behind `moot doctor` and `moot setup`."""
