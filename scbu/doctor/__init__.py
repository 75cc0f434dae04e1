"""What is installed, missing or misconfigured. It opens no socket, and writes nothing."""
