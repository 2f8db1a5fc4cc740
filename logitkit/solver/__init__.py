"""The numerical work behind a fit. It sees arrays alone, and only `logitkit.model` calls it."""
