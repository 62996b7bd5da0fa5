"""What is worked out once for each library: passages, terms and BM25."""
