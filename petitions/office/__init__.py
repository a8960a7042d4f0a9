"""Areas, units, users, roles and the audit trail."""
