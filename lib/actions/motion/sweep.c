#include "actions/motion/sweep.h"

// A slow turn must catch up before it is asked for more.
#define MAX_LEAD (4 * FSB_SWEEP_STEP)

// Readings from places farther apart than this make no one picture.
#define SAME_PLACE 0.05

enum { EDGE_SAMPLES = 4 };

bool fsb_turn_to(fsmbot_context *context, double yaw, double tolerance) {
    fsmbot_context_drive(context, yaw, 0);
    return fabs(fsb_wrap(yaw - fsmbot_context_senses(context)->pose.yaw)) <= tolerance;
}

void fsb_sweep_begin(fsb_sweep *sweep, double middle, double arc) {
    *sweep = (fsb_sweep){.middle = middle, .arc = arc, .aim = middle - arc / 2};
}

void fsb_sweep_begin_ahead(fsb_sweep *sweep, fsmbot_context *context, size_t port) {
    fsb_sweep_begin(sweep, fsmbot_context_senses(context)->pose.yaw,
                    fsmbot_context_number(context, port) * FSB_DEGREE);
}

static void hear(fsb_sweep *sweep, const fsmbot_beam *beam) {
    const double yaw = sweep->aim + fsb_wrap(beam->from.yaw - sweep->aim);
    const double turned = yaw - (sweep->middle - sweep->arc / 2);
    sweep->half_angle = beam->half_angle;
    sweep->reach = beam->reach;
    sweep->aim = fsb_min(sweep->aim + FSB_SWEEP_STEP, yaw + MAX_LEAD);
    // A fast sensor gives more readings than there is room for.
    if (sweep->count == 0 || turned >= (sweep->count - 1) * FSB_SWEEP_STEP)
        sweep->samples[sweep->count++] = (fsb_sample){
            fsb_position(beam->from), yaw, beam->distance > 0 ? beam->distance : beam->reach};
    sweep->is_complete = turned >= sweep->arc || sweep->count == FSB_MAX_SAMPLES;
}

bool fsb_sweep_step(fsb_sweep *sweep, fsmbot_context *context) {
    const fsmbot_senses *senses = fsmbot_context_senses(context);
    const fsmbot_echo *echo = fsb_main_echo(senses);
    if (sweep->is_complete || !echo)
        return sweep->is_complete;
    if (sweep->is_under_way && echo->time_ms > sweep->heard_ms) {
        sweep->heard_ms = echo->time_ms;
        hear(sweep, &echo->beam);
    }
    const double mount = senses->robot->sensors[echo - senses->echoes].mount.yaw;
    fsmbot_context_aim(context, 0);
    if (fsb_turn_to(context, sweep->aim - mount, FSB_SWEEP_STEP) && !sweep->is_under_way) {
        sweep->is_under_way = true;
        sweep->heard_ms = fsmbot_context_now(context);
        sweep->place = fsb_here(context);
    }
    return sweep->is_complete;
}

void fsb_sweep_resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)away_ms;
    fsb_sweep *sweep = state;
    if (sweep->is_complete || sweep->count == 0) {
        sweep->is_under_way = false;
    } else if (fsb_distance(fsb_here(context), sweep->place) > SAME_PLACE) {
        fsb_sweep_begin(sweep, sweep->middle, sweep->arc);
    } else {
        // It turns back to its last reading before it listens again.
        sweep->aim = sweep->samples[sweep->count - 1].yaw;
        sweep->is_under_way = false;
    }
}

double fsb_sweep_smooth_range(const fsb_sweep *sweep, int index) {
    double sum = 0, count = 0;
    for (int i = index - 2; i <= index + 2; i++)
        if (fsb_sweep_has(sweep, i)) {
            sum += sweep->samples[i].range;
            count++;
        }
    return sum / count;
}

// A cone goes on hearing a thing until its trailing side has passed it.
fsmbot_point fsb_sweep_edge(const fsb_sweep *sweep, int index, int way) {
    const fsb_sample *last = &sweep->samples[index];
    double sum = last->range;
    int count = 1;
    for (int i = index - way; count < EDGE_SAMPLES && fsb_sweep_has(sweep, i) &&
                              fabs(sweep->samples[i].range - last->range) < FSB_EDGE_JUMP;
         i -= way, count++)
        sum += sweep->samples[i].range;
    const double yaw = (last->yaw + sweep->samples[index + way].yaw) / 2 - way * sweep->half_angle;
    return fsb_along(last->from, fsb_direction(yaw), sum / count);
}

static void persist_sample(fsmbot_archive *archive, const char *name, fsb_sample *sample) {
    fsmbot_archive_begin(archive, name);
    fsmbot_archive_point(archive, "from", &sample->from);
    fsb_archive_measure(archive, "yaw", &sample->yaw);
    fsb_archive_measure(archive, "range", &sample->range);
    fsmbot_archive_end(archive);
}

void fsb_persist_sweep(fsmbot_archive *archive, const char *name, fsb_sweep *sweep) {
    fsmbot_archive_begin(archive, name);
    fsb_archive_measure(archive, "middle", &sweep->middle);
    fsb_archive_measure(archive, "arc", &sweep->arc);
    fsb_archive_measure(archive, "halfAngle", &sweep->half_angle);
    fsb_archive_measure(archive, "reach", &sweep->reach);
    fsb_archive_measure(archive, "aim", &sweep->aim);
    fsmbot_archive_point(archive, "place", &sweep->place);
    fsmbot_archive_flag(archive, "isUnderWay", &sweep->is_under_way);
    fsmbot_archive_flag(archive, "isComplete", &sweep->is_complete);
    fsmbot_archive_time(archive, "heardMs", &sweep->heard_ms);
    FSB_ARCHIVE_INTEGER(archive, "count", sweep->count, sweep->is_complete,
                        FSB_MAX_SAMPLES - !sweep->is_complete);
    for (int i = 0; i < sweep->count; i++)
        persist_sample(archive, "sample", &sweep->samples[i]);
    fsmbot_archive_end(archive);
}
