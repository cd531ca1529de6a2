"""What must be done while TensorFlow is imported, before any shim can be."""
