"""usage: embed_page.py OUTPUT.c FILE...

Writes the page's files as the C table `page_files`.
"""

import pathlib
import sys

CONTENT_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def source_of(files: list[pathlib.Path]) -> str:
    arrays, rows = [], []
    for index, file in enumerate(files):
        name = f"file_{index}"
        path = "/" if file.name == "index.html" else f"/{file.name}"
        content_type = f"{CONTENT_TYPES[file.suffix]}; charset=utf-8"
        numbers = ",".join(map(str, file.read_bytes()))
        arrays.append(f"static const unsigned char {name}[] = {{{numbers}}};\n")
        rows.append(f'    {{"{path}", "{content_type}", {name}, sizeof {name}}},\n')
    table = f"const http_file page_files[] = {{\n{''.join(rows)}    {{0}}}};\n"
    return f'#include "view/viewer.h"\n\n{"".join(arrays)}\n{table}'


if __name__ == "__main__":
    output, *inputs = map(pathlib.Path, sys.argv[1:])
    output.write_text(source_of(inputs), encoding="ascii")
