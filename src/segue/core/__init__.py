"""What every other package builds on: errors, progress, threads, kernels and safe writes."""
