// The Search and Find states: plan a path to a label, to the unknown, or to what was seen longest
// ago. They hand the path on or, where the file expects it, drive it themselves.
#include "actions/wheelly/wheelly.h"
#include "planning/goals.h"

enum {
    PATH,
    GROWTH_DISTANCE,
    SEED,
    MAX_ITERATIONS,
    MIN_GOALS,
    MAX_SEARCH_TIME,
    SAFETY_DISTANCE,
    DRIVE,
    SPEED,
    APPROACH_DISTANCE,
    DISTANCE
};

// Only the label states have the last.
static const fsmbot_port ports[] = {
    FSB_RESULT("path", FSMBOT_PATH),
    {"growthDistance", FSMBOT_NUMBER, FSMBOT_PORT_IN, "0.5", 0.001, 1e6},
    FSB_WHOLE("seed", "0", -9e18, 9e18),
    FSB_WHOLE("maxIterations", "2147483647", 1, 9e18),
    FSB_WHOLE("minGoals", "1", 1, 2147483647),
    FSB_WHOLE("maxSearchTime", "3600000", 1, 9e18),
    FSB_DISTANCE("safetyDistance", "0.3"),
    {"drive", FSMBOT_BOOL, FSMBOT_PORT_IN, NULL, 0, 0},
    FSB_SPEED("speed", "60"),
    FSB_DISTANCE("approachDistance", "0.2"),
    FSB_REQUIRED_DISTANCE("distance"),
};

enum { COMPLETED = FSB_CONTACT_COUNT, NOT_FOUND };

static const fsmbot_signal signals[] = {FSB_CONTACT_SIGNALS(FSMBOT_SIGNAL_OPTIONAL),
                                        {"completed", 0},
                                        {"notFound", FSMBOT_SIGNAL_FAILURE}};

// A new path is given this long before the map may condemn it, so that the robot cannot be held
// by planning again and again.
enum { REPLAN_AFTER_MS = 1500 };

enum { MIN_REFRESH_AGE_MS = 5000 };

typedef enum search_phase { PLANNING, DRIVING, ARRIVED, FAILED } search_phase;

typedef struct search_state {
    uint64_t searches; // Kept between entries, so that each search draws other numbers.
    search_phase phase;
    bool has_lowered_aim;
    int64_t seen_before_ms; // See fsb_goals.
    int64_t planned_ms;
    fsb_oldest_search oldest;
    fsb_path_follower follower;
} search_state;

static void prepare_find(fsmbot_draft *draft) {
    if (fsmbot_draft_get(draft, DRIVE).type == FSMBOT_UNSET)
        fsmbot_draft_set(draft, DRIVE, fsmbot_bool(false));
    if (fsmbot_draft_get(draft, DRIVE).as.flag)
        fsmbot_draft_expect(draft, FSB_CONTACT_MASK);
}

static void prepare_search(fsmbot_draft *draft) {
    if (fsmbot_draft_get(draft, DRIVE).type == FSMBOT_UNSET && !fsmbot_draft_is_read(draft, PATH) &&
        fsmbot_draft_takes_only(draft, FSB_CONTACT_MASK)) {
        fsmbot_draft_set(draft, DRIVE, fsmbot_bool(true));
        fsmbot_draft_report(
            draft, FSMBOT_SEVERITY_NOTE, DRIVE, "inferred-drive",
            "it drives its path, as nothing reads the path and a transition expects a "
            "contact; 'drive: true' or 'drive: false' settles it");
    }
    prepare_find(draft);
}

static double planning_radius(fsmbot_context *context) {
    return fsb_max(fsmbot_context_number(context, SAFETY_DISTANCE),
                   fsmbot_context_senses(context)->robot->radius) +
           0.01;
}

static search_phase give_up(fsmbot_context *context) {
    fsmbot_context_set(context, PATH, fsmbot_unset());
    return FAILED;
}

static const fsmbot_plan *plan_slice(fsmbot_context *context, const search_state *search,
                                     fsb_goals *goals) {
    const uint64_t seed = (uint64_t)(int64_t)fsmbot_context_number(context, SEED);
    const fsmbot_query query = {
        .size = sizeof query,
        .start = goals->robot,
        .is_goal = fsb_is_goal,
        .data = goals,
        .radius = planning_radius(context),
        .growth_distance = fsmbot_context_number(context, GROWTH_DISTANCE),
        .seed = fsb_mix64(seed) + search->searches,
        .max_iterations = (int64_t)fsmbot_context_number(context, MAX_ITERATIONS),
        .max_search_ms = (int64_t)fsmbot_context_number(context, MAX_SEARCH_TIME),
        .min_goals = (int32_t)fsmbot_context_number(context, MIN_GOALS)};
    return fsmbot_context_plan(context, &query);
}

// Floor that an echo has imagined behind a wall stays the oldest for ever. So each search that
// fails halves the age that a goal needs. False once that is too little to be worth a drive.
static bool admit_newer_floor(search_state *search, int64_t now_ms) {
    const int64_t age_ms =
        now_ms - (search->seen_before_ms > 0 ? search->seen_before_ms : search->oldest.time_ms);
    search->seen_before_ms = now_ms - age_ms / 2;
    return age_ms > 2 * MIN_REFRESH_AGE_MS;
}

static search_phase plan(fsmbot_context *context, search_state *search, bool drives) {
    const fsb_goal_kind kind = *(const fsb_goal_kind *)fsmbot_context_data(context);
    const fsmbot_radar_map *map = fsmbot_context_map(context);
    const double reach = fsb_sensor_reach(fsmbot_context_senses(context));
    const double beyond = drives ? reach : FSB_NEAREST_GOAL;
    if (kind == FSB_SEEK_REFRESH &&
        !fsb_find_oldest(&search->oldest, map, fsb_here(context), beyond, planning_radius(context)))
        return PLANNING;
    if (kind == FSB_SEEK_REFRESH ? !search->oldest.is_found
                                 : kind == FSB_SEEK_LABEL && !fsmbot_radar_map_label(map, 0))
        return give_up(context);

    fsb_goals goals = {.map = map,
                       .kind = kind,
                       .is_choosy = !search->has_lowered_aim,
                       .robot = fsb_here(context),
                       .distance = kind == FSB_SEEK_LABEL ? fsmbot_context_number(context, DISTANCE)
                                                          : reach,
                       .oldest = search->oldest.cell,
                       .seen_before_ms = search->seen_before_ms,
                       .beyond = beyond};
    const fsmbot_plan *result = plan_slice(context, search, &goals);
    if (!result)
        return PLANNING;
    search->searches++;
    if (result->outcome == FSMBOT_PLAN_FOUND) {
        fsmbot_context_set(context, PATH, fsmbot_path(result->path, result->count));
        search->planned_ms = fsmbot_context_now(context);
        return drives ? DRIVING : ARRIVED;
    }
    if (result->outcome == FSMBOT_PLAN_GAVE_UP)
        return give_up(context);
    if (search->has_lowered_aim)
        return kind == FSB_SEEK_REFRESH && admit_newer_floor(search, fsmbot_context_now(context))
                   ? PLANNING
                   : give_up(context);
    search->has_lowered_aim = true;
    return PLANNING;
}

static search_phase drive(fsmbot_context *context, search_state *search) {
    const fsmbot_value path = fsmbot_context_get(context, PATH);
    const fsb_pace pace = {fsb_speed_of(context, SPEED),
                           fsmbot_context_number(context, APPROACH_DISTANCE), -1};
    if (!fsb_follow_path(context, &search->follower, path, pace))
        return ARRIVED;
    if (fsmbot_context_now(context) - search->planned_ms < REPLAN_AFTER_MS ||
        fsb_can_drive_to(context, path.as.path[search->follower.index],
                         fsmbot_context_senses(context)->robot->radius))
        return DRIVING;
    fsmbot_context_stop(context);
    *search = (search_state){.searches = search->searches};
    return PLANNING;
}

static int32_t step(fsmbot_context *context, void *state) {
    search_state *search = state;
    const bool drives = fsmbot_context_get(context, DRIVE).as.flag;
    const int32_t contact =
        drives ? fsb_contact_signal(context) : fsb_taken_contact_signal(context);
    if (contact != FSMBOT_RUNNING)
        return contact;
    if (search->phase == PLANNING)
        search->phase = plan(context, search, drives);
    if (search->phase == DRIVING)
        search->phase = drive(context, search);
    return search->phase == ARRIVED  ? COMPLETED
           : search->phase == FAILED ? NOT_FOUND
                                     : FSMBOT_RUNNING;
}

static const fsb_goal_kind goal_kinds[] = {FSB_SEEK_LABEL, FSB_SEEK_UNKNOWN, FSB_SEEK_REFRESH};

static void persist(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    search_state *search = state;
    (void)context;
    fsb_archive_word(archive, "searches", &search->searches);
    FSB_ARCHIVE_INTEGER(archive, "phase", search->phase, PLANNING, FAILED);
    fsmbot_archive_flag(archive, "hasLoweredAim", &search->has_lowered_aim);
    fsmbot_archive_time(archive, "seenBeforeMs", &search->seen_before_ms);
    fsmbot_archive_time(archive, "plannedMs", &search->planned_ms);
    fsb_persist_oldest(archive, "oldest", &search->oldest);
    fsb_persist_follower(archive, "follower", &search->follower);
}

#define SEARCH_ACTION(action_name, kind, preparer)                                                 \
    {                                                                                              \
        .size = sizeof(fsmbot_action), .name = (action_name), .ports = ports,                      \
        .port_count = FSB_COUNT(ports) - ((kind) != FSB_SEEK_LABEL), .signals = signals,           \
        .signal_count = FSB_COUNT(signals), .state_size = sizeof(search_state),                    \
        .persist = persist, .kept_size = sizeof(uint64_t),                                         \
        .needs = FSMBOT_NEEDS_PLANNER | ((kind) == FSB_SEEK_LABEL ? FSMBOT_NEEDS_LABELS : 0),      \
        .data = (void *)&goal_kinds[kind], .step = step, .prepare = (preparer)                     \
    }

const fsmbot_action fsb_search_label_action =
    SEARCH_ACTION("SearchLabel", FSB_SEEK_LABEL, prepare_search);
const fsmbot_action fsb_search_unknown_action =
    SEARCH_ACTION("SearchUnknown", FSB_SEEK_UNKNOWN, prepare_search);
const fsmbot_action fsb_search_refresh_action =
    SEARCH_ACTION("SearchRefresh", FSB_SEEK_REFRESH, prepare_search);
const fsmbot_action fsb_find_label_action =
    SEARCH_ACTION("FindLabel", FSB_SEEK_LABEL, prepare_find);
const fsmbot_action fsb_find_unknown_action =
    SEARCH_ACTION("FindUnknown", FSB_SEEK_UNKNOWN, prepare_find);
const fsmbot_action fsb_find_refresh_action =
    SEARCH_ACTION("FindRefresh", FSB_SEEK_REFRESH, prepare_find);
