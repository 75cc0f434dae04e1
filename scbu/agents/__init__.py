"""The panel: backends, the graph that runs them, the rubric, and the rules that give a result."""
