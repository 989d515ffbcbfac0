"""The established recommenders that Segue's models are measured against."""
