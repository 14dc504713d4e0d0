"""What people did to the tables: a log of events, and the one function that folds it in."""
