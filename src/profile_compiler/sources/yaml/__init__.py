"""YAML text: reading it strictly, and editing only the lines that change."""
