"""Background work with a model: extraction and summaries."""
