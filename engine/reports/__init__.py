"""Content turned into PDFs, spreadsheets and charts."""
