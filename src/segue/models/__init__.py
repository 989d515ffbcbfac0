"""Next-track models, rivals included, behind one protocol."""
