"""Language servers: their table, installation, processes and protocol. URIs and UTF-16 columns stop here."""
