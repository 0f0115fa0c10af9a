"""Language servers: their table, installation, processes and protocol. URIs and UTF-16 columns stop here."""

# Here, as every command reads it, and a module of its own would be one more to import.
VERSION = "0.1.0"
