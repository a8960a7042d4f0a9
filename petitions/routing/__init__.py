"""Rules, forwarding and deadlines."""
