"""Reading the text of a PDF, a DOCX or an e-mail. It runs in a child process, so nothing here imports models."""
