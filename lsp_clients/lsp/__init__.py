"""LSP towards a server: its process, session, documents and questions."""
