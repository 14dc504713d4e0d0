"""Reading papers from files, folders, standard input and arXiv."""
