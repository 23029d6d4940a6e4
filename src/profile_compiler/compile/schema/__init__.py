"""An agent's JSON Schema: its parameters, its `$ref`s, its own mistakes, and the values that violate it."""
