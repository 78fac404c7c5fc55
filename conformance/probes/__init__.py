"""The C++ that asks a shim its questions, rendered by Jinja."""
