"""A whole term: totals over assignments and paper exams, and who is falling behind."""
