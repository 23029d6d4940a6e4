"""Prompt templates: what each reads, whether every profile has it, and filling one in."""
