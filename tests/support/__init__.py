"""What the end-to-end tests share: the built command, real JVMs and readers of its output."""
