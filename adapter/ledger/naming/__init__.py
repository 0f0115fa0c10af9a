"""How each language's symbols are named where its server does not look."""
