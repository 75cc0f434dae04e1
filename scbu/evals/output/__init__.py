"""An evaluation for people and papers: tables, figures, a page and a summary."""
