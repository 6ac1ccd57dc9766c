"""The dashboard. Each file has a table `PAGES`, and most have a template of the same name."""
