"""Finds, chooses and renders what a model is shown about a user."""
