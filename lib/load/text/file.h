// Reading and replacing whole files, and finding those that another names.
//
// Every file of a load is read through here, from the disk or from the host's `read_file`. So each
// is paid for from the load's budget, and shown to the host's `on_file`. A file is replaced by
// writing a new one beside it and renaming that, so a reader finds the old one or the new one,
// never a part.
#ifndef FSB_FILE_H
#define FSB_FILE_H

#include "base/bytes.h"
#include "base/report.h"

#include <stdio.h>

enum { FSB_PATH_SIZE = 4096 };

// A terminator follows the last byte.
typedef FSB_ARRAY(char) fsb_bytes;

// Where ROS looks for a package's files.
#define FSB_PACKAGE_PREFIX "package://"

#define FSB_BAD_PATH "the path is empty, too long, or a loop of links"

// It reports a failure.
bool fsb_add_bytes(fsb_reporter *reporter, fsb_bytes *bytes, const char *added, size_t length);

// Reads the reporter's file. The caller releases the bytes, also after a failure.
bool fsb_read_file(fsb_reporter *reporter, fsb_bytes *bytes);

// Likewise for a folder, whose path ends in a slash: a name on each line, a folder's with a slash.
bool fsb_read_folder(fsb_reporter *reporter, fsb_bytes *bytes);

// Has `write` fill a new file, and then puts that in the place of `path`, or if that is a link of
// the file at its end.
fsmbot_status fsb_replace_file(const char *path, void (*write)(FILE *, const void *),
                               const void *data, fsmbot_diagnostic *error);

// The same, with bytes that are at hand. A writer that has failed has run out of memory.
fsmbot_status fsb_replace_file_with(const char *path, const fsb_byte_writer *bytes,
                                    fsmbot_diagnostic *error);

// These three ask the disk, and never the host. The first is also true of a file that may not be
// read, so that reading it says why.
bool fsb_is_on_disk(const char *path);
bool fsb_is_plain_file(const char *path);
// Whether both exist, and are not one file.
bool fsb_differ_on_disk(const char *a, const char *b);

// Makes `path` that of the file at the end of its links. False if it is empty or they have no end.
bool fsb_follow_links(char path[FSB_PATH_SIZE]);

// `name` as seen from the folder `levels` above that of the file `beside`, or from the working
// directory if that is NULL. Backslashes count as slashes. False if there is no such file.
bool fsb_find_from(const fsb_reporter *reporter, char found[FSB_PATH_SIZE], const char *name,
                   const char *beside, int levels);

static inline bool fsb_find_beside(const fsb_reporter *reporter, char found[FSB_PATH_SIZE],
                                   const char *name) {
    return fsb_find_from(reporter, found, name, reporter->file, 0);
}

// The part after the last slash or backslash.
const char *fsb_base_name(const char *path);

// Drops each "./", doubled slash and "folder/../", without a look at the disk.
void fsb_tidy_path(char *path);

// Blind to letter case.
bool fsb_has_extension(const char *path, const char *extension);

#endif
