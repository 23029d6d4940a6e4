"""The form that edits a profile: its fields, and the review before a save."""
