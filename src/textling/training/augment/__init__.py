"""The augmentation of Amer et al.: emoji to tags, a person's review, then tags to labelled sentences."""
