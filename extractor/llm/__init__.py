"""Turning abstracts into answers. An engine takes a Job and Questions, and delivers Outcomes."""
