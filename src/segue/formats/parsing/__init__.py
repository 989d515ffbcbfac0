"""The pieces that readers share: text, times, fields, labels and locations."""
