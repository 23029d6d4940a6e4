"""`pack`: vendoring shared files from another repository."""
