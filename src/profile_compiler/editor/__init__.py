"""`editor`: the schemas and settings that give an editor completion and errors."""
