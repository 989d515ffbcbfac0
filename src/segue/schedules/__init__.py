"""Dated logs for a station to air, and reports of what it aired."""
