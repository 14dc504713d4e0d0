"""From records to rows, and from rows to files. Nothing here knows a workspace."""
