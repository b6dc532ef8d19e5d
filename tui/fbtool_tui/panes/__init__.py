"""One module for each tab of the workspace. Each loads when it is first shown."""
