"""What is stored, as its owner sees it: lists, export and import."""
