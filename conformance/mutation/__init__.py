"""Mutation testing: alters calls, arguments and results, and sees whether the cases notice."""
