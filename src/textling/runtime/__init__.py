"""The model folder, its checks, and the one place that opens ONNX Runtime."""
