"""A writer for each format of `fbtool.render.document`."""
