"""The ways to get answers: direct requests, the Batch API, and Ray."""
