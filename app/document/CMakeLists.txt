# What the viewer does, apart from drawing: the script, its history, and background evaluation.
texelscope_layer(document . texelscope_runtime texelscope_io texelscope_link texelscope_paths)
