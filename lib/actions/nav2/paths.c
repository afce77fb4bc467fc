#include "actions/nav2/paths.h"

#include "base/hash.h"
#include "map/places.h"

// Points that are nearer than this are one.
#define SAME_POINT 1e-9

static bool is_sane_pose(fsmbot_pose pose) {
    return fsb_is_sane_point(fsb_position(pose)) && (isnan(pose.yaw) || fsb_is_sane(pose.yaw));
}

bool fsb_read_pose(fsmbot_context *context, size_t port, fsmbot_pose *pose) {
    const fsmbot_value value = fsmbot_context_get(context, port);
    const fsb_known_place *place = value.type == FSMBOT_TEXT && context->robot
                                       ? fsb_map_find_place(context->robot->map, value.as.text)
                                       : NULL;
    *pose = fsmbot_value_pose(value, 0);
    if (place)
        *pose = (fsmbot_pose){place->pose.x, place->pose.y, place->has_yaw ? place->pose.yaw : NAN};
    return is_sane_pose(*pose);
}

const char *fsb_why_no_goal(fsmbot_context *context, size_t port) {
    return fsmbot_context_get(context, port).type == FSMBOT_TEXT
               ? "the map has no place of the goal's name"
               : "there is no goal";
}

void fsb_write_pose(fsmbot_context *context, size_t port, fsmbot_pose pose) {
    fsmbot_context_set(context, port,
                       isnan(pose.yaw) ? fsmbot_point_value(fsb_position(pose))
                                       : fsmbot_pose_value(&pose));
}

fsmbot_value fsb_read_poses(fsmbot_context *context, size_t port) {
    const fsmbot_value value = fsmbot_context_get(context, port);
    if (!fsb_types_agree(value.type, FSMBOT_PATH))
        return fsmbot_path(NULL, 0);
    for (uint32_t i = 0; i < value.count; i++)
        if (!is_sane_pose(fsmbot_value_pose(value, i))) {
            fsb_fail(context, FSMBOT_E_BEHAVIOUR, context->node, "out-of-range",
                     "'%s' has a coordinate that is not within 1e9 m",
                     context->node->action->ports[port].name);
            return fsmbot_path(NULL, 0);
        }
    return value;
}

uint64_t fsb_hash_port(fsmbot_context *context, size_t port, uint64_t hash) {
    const fsmbot_value value = fsmbot_context_get(context, port);
    size_t size = sizeof value.as.number;
    const unsigned char *bytes = value.type == FSMBOT_NUMBER ? (const void *)&value.as.number
                                                             : fsb_value_blob(&value, &size);
    hash = fsb_hash_each_byte(fsb_sum_and_one_step, hash, bytes, size);
    return fsb_sum_and_one_step(hash, (uint64_t)value.type);
}

double fsb_path_length(fsmbot_value path) {
    double length = 0;
    for (uint32_t i = 1; i < path.count; i++)
        length += fsb_distance(path.as.path[i - 1], path.as.path[i]);
    return length;
}

double fsb_nearest_along(fsmbot_value path, fsmbot_point point, double from, double to) {
    double best = from, least = HUGE_VAL, begins = 0;
    for (uint32_t i = 1; i < path.count && begins <= to; i++) {
        const fsmbot_point a = path.as.path[i - 1], b = path.as.path[i];
        const double length = fsb_distance(a, b);
        if (length > 0 && begins + length >= from) {
            const double into = fsb_clamp(fsb_dot(fsb_sub(point, a), fsb_sub(b, a)) / length,
                                          fsb_max(from - begins, 0), fsb_min(to - begins, length));
            const double distance = fsb_distance(point, fsb_lerp(a, b, into / length));
            if (distance < least - SAME_POINT) {
                least = distance;
                best = begins + into;
            }
        }
        begins += length;
    }
    return best;
}

double fsb_short_of_end(fsmbot_value path, double distance) {
    double along = fsb_path_length(path);
    for (uint32_t i = path.count; i > 1; i--) {
        const fsmbot_point end = path.as.path[path.count - 1], a = path.as.path[i - 2],
                           b = path.as.path[i - 1];
        const double length = fsb_distance(a, b);
        if (length > 0 && fsb_distance(a, end) >= distance) {
            // Where the leg, followed backwards, leaves the circle round the end.
            const double towards = fsb_dot(fsb_sub(end, b), fsb_sub(a, b)) / length;
            const double inside = fsb_max(distance * distance - fsb_distance_squared(b, end), 0);
            return along - fsb_min(towards + sqrt(towards * towards + inside), length);
        }
        along -= length;
    }
    return 0;
}

fsmbot_point fsb_point_along(fsmbot_value path, double along) {
    FSB_ASSERT(path.count > 0);
    for (uint32_t i = 1; i < path.count; i++) {
        const double length = fsb_distance(path.as.path[i - 1], path.as.path[i]);
        if (length > 0 && along < length - SAME_POINT)
            return fsb_lerp(path.as.path[i - 1], path.as.path[i], fsb_max(along, 0) / length);
        along -= length;
    }
    return path.as.path[path.count - 1];
}

// The share of a blocked line at which the robot stops fitting, to within a thousandth.
static double share_that_is_free(const fsmbot_radar_map *map, fsmbot_point from, fsmbot_point to,
                                 double clearance) {
    double share = 0;
    for (int halving = 1; halving <= 10; halving++) {
        const double further = share + 1.0 / (1 << halving);
        if (fsmbot_radar_map_line_is_free(map, fsb_lerp(from, to, share),
                                          fsb_lerp(from, to, further), clearance))
            share = further;
    }
    return share;
}

double fsb_first_blocked(fsmbot_context *context, fsmbot_value path, double from, double to,
                         double room) {
    const fsmbot_radar_map *map = fsmbot_context_map(context);
    const double wanted = fsmbot_context_senses(context)->robot->radius + room;
    const fsmbot_point start = fsb_point_along(path, from);
    const bool is_robots = fsb_distance(start, fsb_here(context)) < wanted;
    const double at_start = is_robots ? fsmbot_radar_map_clearance(map, start, wanted) : wanted;
    double begins = 0;
    for (uint32_t i = 0; i < path.count && begins <= to; i++) {
        const fsmbot_value leg = fsmbot_path(&path.as.path[i], i + 1 < path.count ? 2 : 1);
        const double ends = begins + fsb_path_length(leg), first = fsb_max(from, begins),
                     last = fsb_min(to, ends);
        const fsmbot_point a = fsb_point_along(leg, first - begins),
                           b = fsb_point_along(leg, last - begins);
        if (first <= last &&
            !fsb_way_is_free(map, a, b, wanted, first < from + wanted ? at_start : wanted))
            return first + (last - first) * share_that_is_free(map, a, b, wanted);
        begins = ends;
    }
    return HUGE_VAL;
}

double fsb_track_on_path(fsmbot_context *context, fsb_path_tracker *tracker, size_t port,
                         fsmbot_point point, double reach) {
    const uint64_t hash = fsb_hash_port(context, port, 0);
    const double from = hash == tracker->path_hash && reach >= 0 ? tracker->along : 0;
    tracker->path_hash = hash;
    return tracker->along = fsb_nearest_along(fsb_read_poses(context, port), point, from,
                                              reach >= 0 ? from + reach : HUGE_VAL);
}

void fsb_persist_path_tracker(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    fsb_path_tracker *tracker = state;
    (void)context;
    fsb_archive_word(archive, "pathPrint", &tracker->path_hash);
    fsmbot_archive_number(archive, "along", &tracker->along);
    fsb_archive_check(archive, "along", tracker->along >= 0);
}

fsb_new_poses fsb_begin_poses(fsmbot_context *context, size_t port, size_t capacity) {
    double *numbers = capacity <= context->store.heap_size / sizeof(fsmbot_pose)
                          ? fsb_store_draft(&context->store, capacity * sizeof(fsmbot_pose))
                          : NULL;
    if (!numbers)
        fsb_fail_full(context, context->node->action->ports[port].name);
    return (fsb_new_poses){.numbers = numbers, .capacity = numbers ? (uint32_t)capacity : 0};
}

static double *headings_of(const fsb_new_poses *poses) {
    return poses->numbers + 2 * (size_t)poses->capacity;
}

void fsb_add_pose(fsb_new_poses *poses, fsmbot_point point, double yaw) {
    FSB_ASSERT(poses->count < poses->capacity || !poses->numbers);
    if (poses->count == poses->capacity)
        return;
    poses->numbers[2 * (size_t)poses->count] = point.x;
    poses->numbers[2 * (size_t)poses->count + 1] = point.y;
    headings_of(poses)[poses->count++] = yaw;
}

void fsb_add_poses(fsb_new_poses *poses, fsmbot_value from, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end && i < from.count; i++)
        fsb_add_pose(poses, from.as.path[i], fsmbot_value_pose(from, i).yaw);
}

static void go_on_to(fsb_new_poses *poses, fsmbot_point point, double yaw) {
    const fsmbot_point *points = (const void *)poses->numbers;
    if (poses->count > 0 && fsb_distance(points[poses->count - 1], point) <= SAME_POINT)
        poses->count--;
    fsb_add_pose(poses, point, yaw);
}

void fsb_add_stretch(fsb_new_poses *poses, fsmbot_value path, double from, double to) {
    if (path.count == 0)
        return;
    go_on_to(poses, fsb_point_along(path, from), NAN);
    double along = 0;
    for (uint32_t i = 0; i < path.count; i++) {
        along += i > 0 ? fsb_distance(path.as.path[i - 1], path.as.path[i]) : 0;
        if (along > to + SAME_POINT) {
            go_on_to(poses, fsb_point_along(path, to), NAN);
            return;
        }
        if (along >= from - SAME_POINT)
            go_on_to(poses, path.as.path[i], fsmbot_value_pose(path, i).yaw);
    }
}

void fsb_set_final_yaw(fsb_new_poses *poses, double yaw) {
    if (poses->count > 0)
        headings_of(poses)[poses->count - 1] = yaw;
}

void fsb_write_poses(fsmbot_context *context, size_t port, fsb_new_poses *poses) {
    if (!poses->numbers)
        return;
    fsmbot_value value = fsmbot_path((const void *)poses->numbers, poses->count);
    for (size_t i = 0; i < poses->count; i++) {
        const double yaw = headings_of(poses)[i];
        poses->numbers[2 * (size_t)poses->count + i] = yaw;
        value.type = isnan(yaw) ? value.type : FSMBOT_POSES;
    }
    fsmbot_context_set(context, port, value);
}
