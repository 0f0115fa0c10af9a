"""The arguments, results and own items of each tool: a module for each folder of adapter/tools."""
