"""The local page on which a person checks values."""
