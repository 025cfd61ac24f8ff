"""Read and merge what users write: configs, rule files and KEY=VALUE arguments."""
