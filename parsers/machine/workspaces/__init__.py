"""The packages of a project's workspaces. `listing.packages_in` finds those of every kind."""
