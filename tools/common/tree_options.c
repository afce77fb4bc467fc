#include "common/tree_options.h"

#include <stdlib.h>
#include <string.h>

static void add_library(fsmbot_load_options *load, const char *folder) {
    size_t count = 0;
    while (load->libraries && load->libraries[count])
        count++;
    const char **folders = reallocate((void *)load->libraries, count + 2, sizeof *folders);
    folders[count] = folder;
    folders[count + 1] = NULL;
    load->libraries = folders;
}

bool take_tree_option(int option, fsmbot_load_options *load) {
    switch (option) {
    case LIBRARY_OPTION: add_library(load, optarg); return true;
    case TREE_OPTION: load->tree = optarg; return true;
    case STUB_UNKNOWN_OPTION: load->stub_unknown = true; return true;
    default: return false;
    }
}

void release_tree_options(fsmbot_load_options *load) {
    free((void *)load->libraries);
    load->libraries = NULL;
}

const char *status_name(int32_t status) {
    static const char *const names[] = {"IDLE", "RUNNING", "SUCCESS", "FAILURE", "SKIPPED"};
    return names[status - FSMBOT_IDLE];
}

int32_t status_named(const char *word) {
    int32_t status = FSMBOT_SKIPPED;
    while (status > FSMBOT_IDLE && strcmp(word, status_name(status)) != 0)
        status--;
    return status;
}
