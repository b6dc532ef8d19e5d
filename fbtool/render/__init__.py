"""Results as text, JSON, documents and figures."""
