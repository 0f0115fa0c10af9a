"""What every layer needs: errors, positions, digests, locks, processes and turns on the event loop."""
