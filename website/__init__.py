"""Builds the documentation site, as `make site` does. It is no part of the installed packages.

`sources.py` gathers the manual, the notebooks and the generated references into one folder.
Sphinx turns that folder into HTML, with the settings in `conf.py`. `link_check.py` then checks
that every link in the HTML leads somewhere, and that no page fetches anything from elsewhere.
"""
