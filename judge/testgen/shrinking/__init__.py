"""Make generated inputs, and reduce one that fails to a small one that still does."""
