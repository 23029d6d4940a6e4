"""From typed documents to resolved profiles and bundles, with no I/O."""
