"""The link types that a shape, a check digit and a few cue words are enough to find."""
