"""Will this code run on that shim? Holds the HIP that a project uses against recorded runs."""
