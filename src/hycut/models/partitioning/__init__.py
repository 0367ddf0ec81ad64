"""Splitting a level into k blocks of limited weight."""
