"""What waits for a unit: petitions to validate, and petitions to receive."""
