"""What `spbench source --starter python` prints."""
