"""make.py FORMAT FOLDER: writes test images of one format, and prints a line of JSON on each."""

import sys
from pathlib import Path

from boxed import avif, heic
from cases import Cases
from everyday import gif, jpeg, png, webp
from others import bmp, ico, jpeg2000, pnm, tga, unread
from rendered import dds, dpx, exr, hdr, psd, sgi
from tagged import tiff

WRITERS = [avif, bmp, dds, dpx, exr, gif, hdr, heic, ico, jpeg, jpeg2000, png, pnm, psd, sgi]
WRITERS += [tga, tiff, unread, webp]

if __name__ == "__main__":
    {writer.__name__: writer for writer in WRITERS}[sys.argv[1]](Cases(Path(sys.argv[2])))
