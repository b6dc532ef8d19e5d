"""One module for each tab of the workspace. They load after the first screen."""
