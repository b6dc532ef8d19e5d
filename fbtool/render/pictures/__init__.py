"""Graph drawings and charts: each is described once, and painted as SVG, TikZ or matplotlib."""
