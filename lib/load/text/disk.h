// The file system, which only file.c asks.
#ifndef FSB_DISK_H
#define FSB_DISK_H

#include "load/text/file.h"

// Each appends what a host's `read_file` would give for the reporter's file, or reports why not.
bool fsb_read_from_disk(fsb_reporter *reporter, fsb_bytes *bytes);
bool fsb_list_on_disk(fsb_reporter *reporter, fsb_bytes *bytes);

// Also true of a file that may not be read, so that reading it says why.
bool fsb_is_on_disk(const char *path);

// Whether both exist, and are not one file.
bool fsb_differ_on_disk(const char *a, const char *b);

#endif
