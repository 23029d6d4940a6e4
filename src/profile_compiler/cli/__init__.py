"""The command line, one module a command. It is the only place that prints or exits."""
