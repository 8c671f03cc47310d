"""What audits store, which records an open one hides, and what a certificate says."""
