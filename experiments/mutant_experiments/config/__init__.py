"""Reading and layering what users write: configs, rule files and KEY=VALUE words."""
