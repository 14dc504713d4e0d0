"""A paper from the first pages of its PDF, by what most layouts share."""
