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


def paeth(left, up, corner):
    return min(left, up, corner, key=lambda near: abs(left + up - corner - near))


def read_png(data):
    """The rows, kind and depth of an image that has whole bytes for samples and no interlacing."""
    width, height, depth, kind = struct.unpack(">IIBB", data[16:26])
    packed_rows, at = b"", 8
    while at < len(data):
        length, name = struct.unpack(">I4s", data[at:at + 8])
        packed_rows += data[at + 8:at + 8 + length] if name == b"IDAT" else b""
        at += length + 12
    channels = {GREY: 1, COLOUR: 3, GREY_ALPHA: 2, COLOUR_ALPHA: 4}[kind]
    step = channels * depth // 8
    stream, rows, above = iter(zlib.decompress(packed_rows)), [], [0] * step * (width + 1)
    for _ in range(height):
        method, row = next(stream), [0] * step
        for i in range(step * width):
            left, up, corner = row[i], above[i + step], above[i]
            guess = [0, left, up, (left + up) // 2, paeth(left, up, corner)][method]
            row.append((next(stream) + guess) % 256)
        rows.append(list(struct.iter_unpack(f">{channels}{'BH'[depth > 8]}", bytes(row[step:]))))
        above = row
    return rows, kind, depth
