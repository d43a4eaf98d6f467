# The viewer's end of the link: it takes in running programs' arrays, and hands them to commands.
texelscope_layer(link . texelscope_runtime texelscope_io)
