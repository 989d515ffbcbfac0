"""The paper's models: random walks on similarity graphs, coupled across layers."""
