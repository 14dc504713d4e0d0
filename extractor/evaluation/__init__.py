"""Scoring a model against labelled abstracts."""
