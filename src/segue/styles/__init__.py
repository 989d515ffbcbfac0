"""The built-in, model-made map of styles, and of the artists who play them."""
