"""The record of a course: facts are stored, and all else is derived from them."""
