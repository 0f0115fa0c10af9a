"""The writing tools. Each fills a draft."""
