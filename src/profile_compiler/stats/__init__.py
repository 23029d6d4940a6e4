"""`stats`: usage and experiment results, from the events that the loader logs."""
