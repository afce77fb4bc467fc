#include "view/layouts.h"

#include "common/cli.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ABSENT "absent"

static const char dot_command[] =
    "command -v dot >/dev/null || { echo " ABSENT "; exit; }; "
    "exec dot -Tjson0 -Gnodesep=0.16 -Granksep=0.35 -Nmargin=0.14,0.05 2>/dev/null";

enum { MAX_LAYOUT_SIZE = 64 << 20 };

static void end_process(layout *l) {
    while (!child_end(&l->dot))
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void clear(layout *l) {
    end_process(l);
    free(l->source);
    free(l->json);
    memset(l, 0, sizeof *l);
}

static char *dot_source(const diagram *d) {
    char *source = NULL;
    size_t size;
    FILE *stream = open_memstream(&source, &size);
    if (!stream)
        return NULL;
    write_dot(d, stream);
    fclose(stream);
    return source;
}

static void begin(layout *l, char *source) {
    clear(l);
    l->source = source;
    l->began = wall_seconds();
    if (source && child_start(&l->dot, dot_command) == 0)
        child_send(&l->dot, source);
    else
        l->phase = LAYOUT_FAILED;
}

const layout *find_layout(layouts *all, const diagram *d) {
    char *source = dot_source(d);
    layout *found = NULL, *stalest = all->slots;
    for (layout *l = all->slots; l < all->slots + KEPT_LAYOUTS; l++) {
        if (source && l->source && strcmp(l->source, source) == 0)
            found = l;
        stalest = l->asked < stalest->asked ? l : stalest;
    }
    if (found)
        free(source);
    else
        begin(found = stalest, source);
    found->asked = wall_seconds();
    return found;
}

static void take_lines(layout *l) {
    size_t length;
    for (const char *line; (line = child_next_line(&l->dot, &length));) {
        l->json = reallocate(l->json, l->size + length + 1, 1);
        memcpy(l->json + l->size, line, length);
        l->size += length;
        l->json[l->size] = '\0';
        // Only the brace that ends the document is not indented.
        if (length == 1 && *line == '}')
            l->phase = LAID_OUT;
    }
}

static void advance(layout *l) {
    const bool may_say_more = child_exchange(&l->dot);
    if (l->dot.unsent_count == 0)
        child_hang_up(&l->dot);
    take_lines(l);
    if (l->phase == LAYING_OUT && (!may_say_more || l->size > MAX_LAYOUT_SIZE))
        l->phase = l->json && strcmp(l->json, ABSENT) == 0 ? NO_GRAPHVIZ : LAYOUT_FAILED;
    if (l->phase == LAYING_OUT && wall_seconds() > l->began + LAYOUT_SECONDS)
        l->phase = TOO_SLOW;
    if (l->phase != LAYING_OUT)
        end_process(l);
}

bool advance_layouts(layouts *all) {
    bool is_busy = false;
    for (layout *l = all->slots; l < all->slots + KEPT_LAYOUTS; l++)
        if (l->dot.pid) {
            advance(l);
            is_busy = true;
        }
    return is_busy;
}

void close_layouts(layouts *all) {
    for (layout *l = all->slots; l < all->slots + KEPT_LAYOUTS; l++)
        clear(l);
}
