"""The command line. Each verb is a module with `run(arguments)`, imported only when that verb is used."""
