"""The operations of `segue.Library`, by job."""
