"""What tools and frameworks do with TypeScript that its compiler does not see."""
