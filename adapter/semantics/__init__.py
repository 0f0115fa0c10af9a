"""What names mean: targets, declarations, hierarchies and uses, from whichever source knows."""
