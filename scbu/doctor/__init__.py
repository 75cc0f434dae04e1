"""Checks of what is installed, missing or misconfigured. They open no socket, and write nothing."""
