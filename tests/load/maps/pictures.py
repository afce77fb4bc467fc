"""PNG files of every kind, written by the format's rules and not by the library that reads them."""

import struct
import zlib

GREY, COLOUR, PALETTE, GREY_ALPHA, COLOUR_ALPHA = 0, 2, 3, 4, 6
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2),
         (0, 1, 1, 2)]


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def packed(pixels, depth):
    bits = "".join(f"{sample:0{depth}b}" for pixel in pixels for sample in pixel)
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big")


def png(rows, kind=GREY, depth=8, interlaced=False, chunks=b"", size=None):
    """Each pixel is a tuple of samples."""
    data = b"".join(b"\0" + packed(row[left::across], depth)
                    for left, top, across, down in (ADAM7 if interlaced else [(0, 0, 1, 1)])
                    for row in rows[top::down] if row[left::across])
    head = struct.pack(">IIBBBBB", *(size or (len(rows[0]), len(rows))), depth, kind, 0, 0,
                       interlaced)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunks
            + chunk(b"IDAT", zlib.compress(data)) + chunk(b"IEND", b""))
