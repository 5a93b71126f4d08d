"""Running the core's search: `parameters` become a `job`, `single` runs one, and `schedule` several on one clock."""
