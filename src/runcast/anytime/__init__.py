"""Time-quality curves, and what is learnt from them (Qi, Weise and Li 2017)."""
