"""From features to runtime distributions: regressors, models and their evaluation."""
