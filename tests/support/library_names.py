"""What other libraries call our address modes and filters, for the scripts that record them."""

OPENCV_BORDERS = {
    "clamp": "REPLICATE",
    "wrap": "WRAP",
    "mirror": "REFLECT",
    "reflect101": "REFLECT101",
    "border": "CONSTANT",
}
SCIPY_MODES = {
    "clamp": "nearest",
    "wrap": "grid-wrap",
    "mirror": "reflect",
    "reflect101": "mirror",
    "border": "grid-constant",
}
SCIPY_ORDERS = {"nearest": 0, "linear": 1, "cubic": 3, "bspline": 3}
TORCH_PADDINGS = {
    "clamp": "border",
    "mirror": "reflection",
    "reflect101": "reflection",
    "border": "zeros",
}
TORCH_MODES = {"nearest": "nearest", "linear": "bilinear", "cubic": "bicubic"}
