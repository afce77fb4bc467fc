// Lidars. The parts of a turn are gathered, and the skew of the robot's motion is taken out. The
// whole turn is handed to whatever localizes the robot, then goes onto the map at the pose that has
// come of that, and stays as its scanner's latest. A blind turn only tells the estimator how far
// the robot has moved.
#include "robot/state.h"

#include "base/assert.h"
#include "map/scan.h"

#include <string.h>

// A step takes no more turns than this. The rest wait, and so does the robot.
enum { MAX_TURNS_A_STEP = 64 };

// Odometry that has moved this many times as far as the wheels can roll, and a little more, has
// leapt. That is no motion of the scanner.
#define OVERSPEED 3.0
#define LEAP 0.1

// Beyond this share of its reach, a lidar may lose sight of a wall.
#define DISTANT_SHARE 0.5F

#define MAX_LAG_MS 100.0

typedef struct lidar {
    fsb_deskewer deskewer;
    bool was_guessed; // The deskewer's last pose lay beyond the odometry's last report.
    fsb_turn latest;
} lidar;

struct fsb_lidar_memory {
    fsb_scan_workspace workspace;
    lidar each[];
};

bool fsb_init_lidars(fsb_robot *robot, const fsmbot_env *env) {
    const size_t count = robot->hal.read_scan ? robot->description.scanner_count : 0;
    if (count == 0)
        return true;
    struct fsb_lidar_memory *memory = fsb_allocate(env, 1, sizeof *memory + count * sizeof(lidar));
    if (!memory)
        return false;
    robot->lidars = (fsb_lidars){count, memory};
    return true;
}

void fsb_release_lidars(fsb_robot *robot, const fsmbot_env *env) {
    fsb_release(env, robot->lidars.memory);
}

static float squared_length(fsb_vector point) {
    return point.x * point.x + point.y * point.y;
}

// What lies within the body is a part of the robot, such as a post that carries its lid.
static void drop_body(fsb_cloud *cloud, double radius) {
    const float squared = (float)(radius * radius);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < cloud->hit_count; i++)
        if (squared_length(cloud->hits[i]) >= squared)
            cloud->hits[kept++] = cloud->hits[i];
    cloud->hit_count = kept;
}

// Many lidars give no reading for a beam that meets nothing, so a covered one looks like one in an
// open field. Only the turn before can tell: in a field it had nothing left but distant points.
static bool is_blind(const fsb_cloud *cloud, const fsb_turn *before) {
    if (cloud->hit_count + cloud->miss_count > 0)
        return false;
    const float distant = DISTANT_SHARE * cloud->reach;
    for (uint32_t i = 0; i < before->cloud.hit_count; i++)
        if (squared_length(before->cloud.hits[i]) < distant * distant)
            return true;
    return before->time_ms < 0 || before->cloud.miss_count > 0;
}

static void keep_turn(fsb_turn *turn, fsb_deskewer *deskewer) {
    fsb_cloud *from = &deskewer->cloud, *to = &turn->cloud;
    to->origin = from->origin;
    to->reach = from->reach;
    to->hit_count = from->hit_count;
    memcpy(to->hits, from->hits, from->hit_count * sizeof *from->hits);
    to->miss_count = from->miss_count;
    memcpy(to->misses, from->misses, from->miss_count * sizeof *from->misses);
    turn->odometry = deskewer->odometry;
    turn->time_ms = deskewer->time_ms;
    from->hit_count = from->miss_count = 0; // A snapshot need not hold them twice.
}

static bool has_leapt(const fsb_robot *robot, const fsb_deskewer *deskewer, fsmbot_pose odometry,
                      int64_t time_ms) {
    const fsmbot_robot *body = &robot->description;
    const double travel = fsb_distance(fsb_position(deskewer->odometry), fsb_position(odometry)) +
                          fabs(fsb_wrap(odometry.yaw - deskewer->odometry.yaw)) * body->track / 2;
    const double seconds = fabs((double)time_ms - (double)deskewer->time_ms) / 1000;
    return travel > OVERSPEED * body->max_speed * seconds + LEAP;
}

// Odometry may be reported more rarely than the lidar turns. Where the robot was is then only known
// for the first turn after each report.
static bool has_odometry_for(const fsb_robot *robot, const fsmbot_scan *scan) {
    const double turn_ms = 1000 / robot->description.scanners[scan->scanner].rate;
    return (double)(scan->time_ms - robot->pose_filter.last.time_ms) < fsb_max(turn_ms, MAX_LAG_MS);
}

static void add_scan(fsb_robot *robot, const fsmbot_scan *scan, int *turns) {
    const fsb_pose_filter *filter = &robot->pose_filter;
    lidar *own = &robot->lidars.memory->each[scan->scanner];
    const fsmbot_pose odometry = fsb_to_robot_frame(filter, fsb_pose_at(filter, scan->time_ms));
    if (own->was_guessed)
        own->deskewer.odometry =
            fsb_to_robot_frame(filter, fsb_pose_at(filter, own->deskewer.time_ms));
    own->was_guessed = scan->time_ms > filter->last.time_ms;
    if (has_leapt(robot, &own->deskewer, odometry, scan->time_ms))
        own->deskewer.has_begun = false;
    if (!fsb_deskew(&own->deskewer, &robot->description.scanners[scan->scanner], scan, odometry))
        return;
    ++*turns;
    fsb_cloud *cloud = &own->deskewer.cloud;
    drop_body(cloud, robot->description.radius);
    const bool is_placed = has_odometry_for(robot, scan);
    if (robot->on_turn && is_placed)
        robot->on_turn(robot, scan->scanner, cloud, odometry);
    if (is_blind(cloud, &own->latest))
        return;
    keep_turn(&own->latest, &own->deskewer);
    if (fsb_may_draw(robot) && is_placed)
        fsb_map_add_cloud(robot->map, &own->latest.cloud, fsb_from_robot_frame(filter, odometry),
                          scan->time_ms, FSB_TURN_MISS, &robot->lidars.memory->workspace);
    robot->has_drawn = true;
}

static fsmbot_status read_one(fsb_robot *robot, void *turns) {
    if (*(int *)turns == MAX_TURNS_A_STEP) {
        robot->has_backlog = true;
        return FSMBOT_PENDING;
    }
    fsmbot_scan scan = {.size = sizeof scan, .time_ms = robot->now_ms};
    fsmbot_status status = robot->hal.read_scan(robot->config.host, &scan);
    if (status != FSMBOT_OK)
        return fsb_hal_result(robot, status, "read_scan");
    status = fsb_hal_check_timed(robot, fsb_scan_is_valid(&scan, robot->lidars.count),
                                 &scan.time_ms, "read_scan");
    if (status == FSMBOT_OK)
        add_scan(robot, &scan, turns);
    return status;
}

fsmbot_status fsb_read_lidars(fsb_robot *robot) {
    int turns = 0;
    return robot->lidars.count ? fsb_hal_drain(robot, read_one, &turns) : FSMBOT_OK;
}

const fsb_turn *fsb_latest_turn(const fsb_robot *robot, size_t scanner) {
    FSB_ASSERT(scanner < robot->lidars.count);
    const fsb_turn *turn = &robot->lidars.memory->each[scanner].latest;
    return turn->time_ms < 0 ? NULL : turn;
}

// Only a whole turn counts: a scanner whose motor has stopped may go on measuring one spot.
bool fsb_lidars_are_fresh(const fsb_robot *robot) {
    for (size_t i = 0; i < robot->lidars.count; i++)
        if (!fsb_is_fresh(robot, robot->lidars.memory->each[i].latest.time_ms))
            return false;
    return true;
}

void fsb_forget_lidars(fsb_robot *robot) {
    for (size_t i = 0; i < robot->lidars.count; i++) {
        lidar *own = &robot->lidars.memory->each[i];
        memset(&own->deskewer, 0, sizeof own->deskewer);
        own->latest.cloud.hit_count = own->latest.cloud.miss_count = 0;
        own->latest.time_ms = -1;
    }
}

void fsb_persist_lidars(fsmbot_archive *archive, fsb_robot *robot) {
    if (robot->lidars.count == 0)
        return;
    fsb_archive_shape(archive, "scannerCount", (int64_t)robot->lidars.count,
                      "its robot has another number of lidars");
    for (size_t i = 0; i < robot->lidars.count; i++) {
        lidar *own = &robot->lidars.memory->each[i];
        fsmbot_archive_begin(archive, "lidar");
        fsb_persist_deskewer(archive, &own->deskewer);
        fsmbot_archive_flag(archive, "wasGuessed", &own->was_guessed);
        fsb_persist_cloud(archive, "latest", &own->latest.cloud);
        fsmbot_archive_pose(archive, "odometry", &own->latest.odometry);
        fsmbot_archive_time(archive, "timeMs", &own->latest.time_ms);
        fsmbot_archive_end(archive);
    }
}
