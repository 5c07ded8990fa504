"""An experiment's config: its schema, its loading, and what it resolves to."""
