"""Loopback servers that follow each service's published contract. Their posts are simulated."""
