"""papers.xlsx, there and back."""
