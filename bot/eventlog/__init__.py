"""The event log: snapshots that read runs, and transactions that append to them."""
