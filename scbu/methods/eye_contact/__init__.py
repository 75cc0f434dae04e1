"""Multi-view recognition of eye contact, with temporal segment networks on colour and optical flow."""
