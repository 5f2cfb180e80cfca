"""The importer: file -> cells -> table -> meanings -> checked records. `reading.read` is its front door."""
