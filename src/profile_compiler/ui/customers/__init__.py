"""What the pages on customers list and write: the settings' entry, own values, and connections."""
