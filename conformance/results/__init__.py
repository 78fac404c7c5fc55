"""What a run leaves behind, and how it stands against a baseline and against today's cases."""
