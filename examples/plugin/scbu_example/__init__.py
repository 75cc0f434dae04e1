"""A backend and a perception plugin for SCBU. Install it beside SCBU: pip install ./examples/plugin"""
