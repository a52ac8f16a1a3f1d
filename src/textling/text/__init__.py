"""What all features share: reading files, emoji forms, languages and scripts."""
