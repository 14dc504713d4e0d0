"""Files as such: decoding them, storing them safely, and finding those that we ship."""
