"""Writes a line of black text on white to standard output, as grey bytes: TEXT WIDTH HEIGHT."""

import sys

from PIL import Image, ImageDraw, ImageFont

text, width, height = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
image = Image.new("L", (width, height), 255)
ImageDraw.Draw(image).text((8, height // 2), text, fill=0, anchor="lm", font=ImageFont.load_default(height * 2 // 3))
sys.stdout.buffer.write(image.tobytes())
