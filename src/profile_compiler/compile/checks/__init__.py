"""What must hold of documents and resolved profiles, one module for each kind of check."""
