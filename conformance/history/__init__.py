"""Results that last: holds a stored run against the suite as it is today."""
