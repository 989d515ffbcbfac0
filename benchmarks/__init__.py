"""Side-by-side measurements. `python -m benchmarks [TOPIC]...` runs them."""
