#include "localization/slam/atlas.h"

#include <string.h>

enum {
    BYTES_PER_SUBMAP = 32768,
    MAX_SUBMAPS = 16384,
    LOOPS_PER_SUBMAP = 12,
    KEYFRAMES_PER_SUBMAP = 16
};

// A beam that met nothing says little about what lies far along it.
#define MISS_RANGE 4.0

#define RESERVE(array, wanted)                                                                     \
    ((array).capacity = (uint32_t)(wanted),                                                        \
     (array).items = fsb_reserve(env, (array).capacity, sizeof *(array).items))

bool fsb_atlas_init(fsb_atlas *atlas, size_t bytes, const fsmbot_env *env) {
    const size_t submaps = (size_t)fsb_clamp((double)bytes / BYTES_PER_SUBMAP, 4, MAX_SUBMAPS);
    const size_t half = (size_t)fsb_min((double)bytes * 0.42, 2e9);
    return RESERVE(atlas->submaps, submaps) && RESERVE(atlas->surfels, half / sizeof(fsb_surfel)) &&
           RESERVE(atlas->loops, LOOPS_PER_SUBMAP * submaps) &&
           RESERVE(atlas->keyframes, KEYFRAMES_PER_SUBMAP * submaps) &&
           RESERVE(atlas->points, half / sizeof(fsb_packed_point));
}

void fsb_atlas_release(fsb_atlas *atlas, const fsmbot_env *env) {
    fsb_release(env, atlas->submaps.items);
    fsb_release(env, atlas->surfels.items);
    fsb_release(env, atlas->loops.items);
    fsb_release(env, atlas->keyframes.items);
    fsb_release(env, atlas->points.items);
}

uint32_t fsb_unbroken_start(const fsb_atlas *atlas, uint32_t submap, uint32_t most) {
    for (; most > 0 && submap > atlas->fixed && !atlas->submaps.items[submap].follows_break; most--)
        submap--;
    return submap;
}

bool fsb_atlas_store_surfels(fsb_atlas *atlas, uint32_t submap, const fsb_surfel_map *surfels) {
    atlas->is_full =
        atlas->is_full || surfels->count > atlas->surfels.capacity - atlas->surfels.count;
    if (atlas->is_full)
        return false;
    atlas->submaps.items[submap].first_surfel = atlas->surfels.count;
    atlas->submaps.items[submap].surfel_count = surfels->count;
    memcpy(atlas->surfels.items + atlas->surfels.count, surfels->surfels,
           surfels->count * sizeof(fsb_surfel));
    atlas->surfels.count += surfels->count;
    return true;
}

bool fsb_atlas_finish_submap(fsb_atlas *atlas, const fsb_surfel_map *surfels, fsb_constraint step) {
    const fsb_submap *open = &atlas->submaps.items[fsb_open_submap(atlas)];
    atlas->is_full = atlas->is_full || atlas->submaps.count == atlas->submaps.capacity;
    if (!fsb_atlas_store_surfels(atlas, fsb_open_submap(atlas), surfels))
        return false;
    atlas->submaps.items[atlas->submaps.count++] =
        (fsb_submap){.pose = fsb_compose(open->pose, step.pose), .step = step};
    return true;
}

void fsb_atlas_empty(fsb_atlas *atlas, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++)
        atlas->submaps.items[i].surfel_count = 0;
    for (uint32_t i = 0; i < atlas->keyframes.count; i++) {
        fsb_keyframe *keyframe = &atlas->keyframes.items[i];
        if (keyframe->submap >= first && keyframe->submap < end)
            keyframe->hit_count = keyframe->miss_count = 0;
    }
}

// Returns how many it has kept.
static uint32_t pack(fsb_atlas *atlas, fsb_vector point) {
    const float x = point.x / FSB_POINT_UNIT, y = point.y / FSB_POINT_UNIT;
    if (!(fabsf(x) < INT16_MAX && fabsf(y) < INT16_MAX))
        return 0;
    atlas->points.items[atlas->points.count++] = (fsb_packed_point){
        (int16_t)(x + (x < 0 ? -0.5F : 0.5F)), (int16_t)(y + (y < 0 ? -0.5F : 0.5F))};
    return 1;
}

void fsb_atlas_add_keyframe(fsb_atlas *atlas, const fsb_cloud *cloud, fsmbot_pose pose) {
    atlas->is_full =
        atlas->is_full || atlas->keyframes.count == atlas->keyframes.capacity ||
        cloud->hit_count + cloud->miss_count > atlas->points.capacity - atlas->points.count;
    if (atlas->is_full)
        return;
    fsb_keyframe keyframe = {pose, cloud->origin, fsb_open_submap(atlas), atlas->points.count, 0,
                             0};
    for (uint32_t i = 0; i < cloud->hit_count; i++)
        keyframe.hit_count += pack(atlas, cloud->hits[i]);
    const double share = fsb_min(MISS_RANGE / cloud->reach, 1);
    for (uint32_t i = 0; i < cloud->miss_count; i++)
        keyframe.miss_count += pack(
            atlas,
            fsb_narrow(fsb_lerp(fsb_widen(cloud->origin), fsb_widen(cloud->misses[i]), share)));
    atlas->keyframes.items[atlas->keyframes.count++] = keyframe;
}

static void unpack(const fsb_packed_point *packed, uint32_t count, fsb_vector *points) {
    for (uint32_t i = 0; i < count; i++)
        points[i] =
            (fsb_vector){(float)packed[i].x * FSB_POINT_UNIT, (float)packed[i].y * FSB_POINT_UNIT};
}

fsmbot_pose fsb_atlas_keyframe(const fsb_atlas *atlas, uint32_t index, fsb_cloud *cloud) {
    const fsb_keyframe *keyframe = &atlas->keyframes.items[index];
    const fsb_packed_point *points = atlas->points.items + keyframe->first_point;
    cloud->origin = keyframe->origin;
    cloud->reach = INT16_MAX * FSB_POINT_UNIT;
    const bool has_place = !fsb_is_adrift(atlas, keyframe->submap);
    cloud->hit_count = has_place ? keyframe->hit_count : 0;
    cloud->miss_count = has_place ? keyframe->miss_count : 0;
    unpack(points, cloud->hit_count, cloud->hits);
    unpack(points + cloud->hit_count, cloud->miss_count, cloud->misses);
    return fsb_compose(atlas->submaps.items[keyframe->submap].pose, keyframe->pose);
}

void fsb_persist_matrix(fsmbot_archive *archive, const char *name, fsb_matrix *matrix) {
    fsb_archive_array(archive, name, FSB_FIELD_NUMBERS, matrix->at, 9);
    for (int i = 0; i < 9; i++)
        fsb_archive_check(archive, name, fabs(matrix->at[i / 3][i % 3]) <= 1e30);
}

void fsb_persist_constraint(fsmbot_archive *archive, fsb_constraint *constraint) {
    fsmbot_archive_pose(archive, "offset", &constraint->pose);
    fsb_persist_matrix(archive, "information", &constraint->information);
}

void fsb_persist_loop(fsmbot_archive *archive, fsb_loop *loop, uint32_t first, uint32_t end) {
    fsmbot_archive_begin(archive, "loop");
    FSB_ARCHIVE_INTEGER(archive, "to", loop->to, first, (int64_t)end - 1);
    FSB_ARCHIVE_INTEGER(archive, "from", loop->from, 0, (int64_t)loop->to - 1);
    fsb_persist_constraint(archive, &loop->constraint);
    fsmbot_archive_end(archive);
}

static void persist_submap(fsmbot_archive *archive, fsb_submap *submap, uint32_t surfels) {
    fsmbot_archive_begin(archive, "submap");
    fsmbot_archive_pose(archive, "pose", &submap->pose);
    fsb_persist_constraint(archive, &submap->step);
    fsmbot_archive_flag(archive, "followsBreak", &submap->follows_break);
    FSB_ARCHIVE_INTEGER(archive, "firstSurfel", submap->first_surfel, 0, surfels);
    FSB_ARCHIVE_INTEGER(archive, "surfelCount", submap->surfel_count, 0, FSB_MAX_MAP_SURFELS);
    fsb_archive_check(archive, "surfelCount",
                      submap->surfel_count <= surfels - submap->first_surfel);
    fsmbot_archive_end(archive);
}

static void persist_keyframe(fsmbot_archive *archive, const fsb_atlas *atlas,
                             fsb_keyframe *keyframe) {
    fsmbot_archive_begin(archive, "keyframe");
    fsmbot_archive_pose(archive, "pose", &keyframe->pose);
    fsb_persist_vectors(archive, "origin", &keyframe->origin, 1);
    FSB_ARCHIVE_INTEGER(archive, "submap", keyframe->submap, 0, fsb_open_submap(atlas));
    FSB_ARCHIVE_INTEGER(archive, "firstPoint", keyframe->first_point, 0, atlas->points.count);
    FSB_ARCHIVE_INTEGER(archive, "hitCount", keyframe->hit_count, 0, FSB_MAX_CLOUD);
    FSB_ARCHIVE_INTEGER(archive, "missCount", keyframe->miss_count, 0, FSB_MAX_CLOUD);
    fsb_archive_check(archive, "hitCount",
                      keyframe->hit_count + keyframe->miss_count <=
                          atlas->points.count - keyframe->first_point);
    fsmbot_archive_end(archive);
}

// A restore reads each field before it replaces it, and leaves one that the snapshot lacks. So what
// was only reserved must be cleared first.
#define PERSIST_COUNT(name, array, least)                                                          \
    do {                                                                                           \
        FSB_ARCHIVE_INTEGER(archive, name, (array).count, least, (array).capacity);                \
        if (archive->is_restoring)                                                                 \
            memset((array).items, 0, (array).count * sizeof *(array).items);                       \
    } while (0)

void fsb_persist_atlas(fsmbot_archive *archive, fsb_atlas *atlas) {
    fsmbot_archive_begin(archive, "atlas");
    PERSIST_COUNT("submapCount", atlas->submaps, 1);
    PERSIST_COUNT("surfelCount", atlas->surfels, 0);
    PERSIST_COUNT("loopCount", atlas->loops, 0);
    PERSIST_COUNT("keyframeCount", atlas->keyframes, 0);
    PERSIST_COUNT("pointCount", atlas->points, 0);
    FSB_ARCHIVE_INTEGER(archive, "fixed", atlas->fixed, 0, fsb_open_submap(atlas));
    FSB_ARCHIVE_INTEGER(archive, "adrift", atlas->adrift, 0, atlas->submaps.count);
    fsmbot_archive_flag(archive, "isFull", &atlas->is_full);
    fsb_persist_surfels(archive, atlas->surfels.items, atlas->surfels.count);
    fsb_archive_array(archive, "points", FSB_FIELD_WORDS16, atlas->points.items,
                      2 * (size_t)atlas->points.count);
    for (uint32_t i = 0; i < atlas->submaps.count && !archive->fault; i++)
        persist_submap(archive, &atlas->submaps.items[i], atlas->surfels.count);
    for (uint32_t i = 0; i < atlas->loops.count && !archive->fault; i++)
        fsb_persist_loop(archive, &atlas->loops.items[i], atlas->fixed, fsb_open_submap(atlas));
    for (uint32_t i = 0; i < atlas->keyframes.count && !archive->fault; i++)
        persist_keyframe(archive, atlas, &atlas->keyframes.items[i]);
    fsmbot_archive_end(archive);
}
