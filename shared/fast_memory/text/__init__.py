"""Words, phrases and excerpts, in any script. Nothing here knows what a memory is."""
