"""What all features share: reading files, emoji forms, locales and offsets."""
