"""Background work: queues, heartbeats, and files that every worker can reach."""
