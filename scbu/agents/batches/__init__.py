"""Providers' batch interfaces, which answer later and at a lower price."""
