"""The pure rules of a discussion: its spec, events and state, and what happens next. No I/O."""
