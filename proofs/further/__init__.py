"""What the further quantities mean in claims. See docs/beyond.md."""
