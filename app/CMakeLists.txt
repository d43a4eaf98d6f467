# The program: the command line and the viewer.
