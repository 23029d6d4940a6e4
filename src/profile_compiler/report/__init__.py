"""Problems in words, for a terminal, JSON, GitHub and JUnit."""
