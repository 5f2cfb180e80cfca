"""The Models page. Each kind of model has a module with `view(session, model)` and `start_training(session, added)`."""
