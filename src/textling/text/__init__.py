"""What all features share: emoji forms, scripts, locales, offsets, paths and progress."""
