"""What Java and Scala share."""
