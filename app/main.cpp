// The texelscope program.
#include "app/cli/command.h"

int main(int argc, char** argv) { return texelscope::cli::run(argc, argv); }
