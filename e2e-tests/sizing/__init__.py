"""`make bench-recommend`: follows the advice of `recommend` with real executors."""
