"""The code in Vue and Svelte components: their scripts, and their markup as statements."""
