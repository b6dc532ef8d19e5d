"""The version, which modules read here so that none imports the package's top level."""

__version__ = "0.3.0"
