"""Collecting a graph and text from the web. Nothing here runs unless the user asks."""
