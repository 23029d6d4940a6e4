"""The one door to the compiler: reading a repository, compiling part or all of it, and changing it."""
