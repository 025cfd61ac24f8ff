"""Reading and validating what people write: files, models, and hints for typing mistakes."""
