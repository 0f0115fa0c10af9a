"""Questions that cover several roots: what ties a place in one root to a symbol of another."""
