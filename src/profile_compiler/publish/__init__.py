"""`publish`, `releases` and `rollback`: writing the channels that loaders follow."""
