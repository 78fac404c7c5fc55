"""`check --build`: what the shim's own compiler says of a project. None of its code is run."""
