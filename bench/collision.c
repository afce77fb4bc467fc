#include "collision.h"

#include "planning/space.h"

static const fsmbot_env heap = FSMBOT_INIT(fsmbot_env);

collision *collision_new(int32_t width, int32_t height, const uint8_t *blocked) {
    fsb_space *space = fsb_allocate(&heap, 1, sizeof *space);
    if (!space || !fsb_space_init(space, width, height, &heap)) {
        collision_free(space);
        return NULL;
    }
    for (int32_t y = 0; y < height; y++)
        for (int32_t x = 0; x < width; x++)
            fsb_layer_put(&space->blocked, x, y, *blocked++);
    return space;
}

bool collision_is_clear(const collision *checker, fsmbot_point a, fsmbot_point b) {
    int64_t work = 0;
    return fsb_space_sees(checker, a, b, &work);
}

void collision_free(collision *checker) {
    if (checker)
        fsb_space_release(checker, &heap);
    fsb_release(&heap, checker);
}
