"""Make small faulty variants of Python source. Each is one edit of the text, found on its tree."""
