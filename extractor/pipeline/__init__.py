"""What the commands do: one flow from inputs to tables, and the changes around it."""
