"""`types`: the type of an agent's `run.data`, as Python or TypeScript. Start at `data_type.py`."""
