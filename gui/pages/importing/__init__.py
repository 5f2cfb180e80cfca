"""The Import page: choose files, check the preview, import as one undoable batch."""
