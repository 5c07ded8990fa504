"""Reading time-quality traces: tables, other tools' logs, and a log that is still growing."""
