description: Turns warehouse data into reports.
