"""Times the plugin beside ncnn on the same Vulkan device and TensorFlow's CPU kernels."""
