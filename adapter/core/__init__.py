"""One request: its query, the engine that runs it, the cache, paging and the open roots."""
