// Loading a plugin or a driver.
#ifndef SHARED_OBJECT_H
#define SHARED_OBJECT_H

#include <stddef.h>

// dlopen() of the file at `path`. NULL on failure, and dlerror() says why.
void *open_shared_object(const char *path);

// For a struct of a shared object that begins with its size. PROCEED, or the status to exit with.
int check_entry(const void *entry, size_t known_size, const char *path);

#endif
