"""What is true for everyone: the catalog and the profile, read from a knowledge folder."""
