"""What the model is asked for: the fields, their types, and the prompt."""
