"""Ties between a fact and the sentences that state or echo it.

They decide what is outdated, what is withheld and what a forget takes. Every write passes through here.
"""
