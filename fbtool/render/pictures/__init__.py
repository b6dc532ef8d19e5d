"""Graph drawings and charts: each is described once, and painted by matplotlib or as TikZ."""
