"""`diff`: what changes for whom between two versions of the sources."""
