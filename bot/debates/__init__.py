"""What people can do with a debate. Each use case is one transaction on the event log."""
