// A localizer that a host feeds by itself. It stands apart because it names both methods and
// gathers scans into clouds, none of which a run has to link.
#include "base/report.h"
#include "localization/localizer/localizer.h"
#include "localization/localizer/method.h"

// How well a person places a robot on a map.
#define START_DEVIATION ((fsmbot_pose){0.15, 0.15, 0.1})

typedef struct fsb_scanner_input {
    fsmbot_scanner scanner;
    fsb_deskewer deskewer;
} fsb_scanner_input;

static fsmbot_status check(const fsmbot_localizer_config *config, fsmbot_diagnostic *error) {
    if (!config->map)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "a localizer needs a map");
    if (config->start && !fsb_is_sane_pose(*config->start))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, "the start pose is not finite");
    if (config->scanner_count > FSMBOT_MAX_SCANNERS || (config->scanner_count && !config->scanners))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT,
                             "a localizer takes a list of 0 to %d scanners", FSMBOT_MAX_SCANNERS);
    for (size_t i = 0; i < config->scanner_count; i++)
        if (!fsb_scanner_is_valid(&config->scanners[i]))
            return fsb_set_error(
                error, FSMBOT_E_ARGUMENT,
                "scanner %d needs a reach of up to 1000 m, and a mount within 100 m", (int)i);
    return FSMBOT_OK;
}

static bool add_inputs(fsmbot_localizer *localizer, const fsmbot_localizer_config *config) {
    if (config->scanner_count == 0)
        return true;
    localizer->inputs =
        fsb_allocate(&localizer->env, config->scanner_count, sizeof *localizer->inputs);
    if (!localizer->inputs)
        return false;
    localizer->input_count = config->scanner_count;
    for (size_t i = 0; i < config->scanner_count; i++)
        localizer->inputs[i].scanner = config->scanners[i];
    return true;
}

fsmbot_status fsmbot_localizer_new(const fsmbot_localizer_config *config, const fsmbot_env *env,
                                   fsmbot_localizer **out, fsmbot_diagnostic *error) {
    fsmbot_localizer_config ours;
    fsmbot_env our_env;
    if (out)
        *out = NULL;
    if (!out || !config || !fsb_copy_env(&our_env, env) ||
        !fsb_copy_sized(&ours, sizeof ours, config))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    if (check(&ours, error) != FSMBOT_OK)
        return FSMBOT_E_ARGUMENT;
    const fsb_localizer_settings settings = {.method = ours.scanner_count ? &fsb_lidar_method
                                                                          : &fsb_sonar_method,
                                             .grid = ours.map->config.grid,
                                             .seed = ours.seed};
    fsmbot_localizer *localizer = fsb_localizer_new(&settings, &our_env);
    if (!localizer || !add_inputs(localizer, &ours)) {
        fsmbot_localizer_free(localizer);
        return fsb_set_error(error, FSMBOT_E_MEMORY,
                             "out of memory for localizing on a map of %d x %d cells",
                             (int)settings.grid.width, (int)settings.grid.height);
    }
    if (ours.start)
        fsb_localizer_set_pose(localizer, *ours.start, START_DEVIATION, (fsmbot_pose){0});
    // The start is where the robot is at the first reading, whatever odometry says then.
    localizer->has_odometry = false;
    fsb_localizer_read_map(localizer, ours.map, false);
    *out = localizer;
    return fsmbot_localizer_step(localizer, INT64_MAX);
}

fsmbot_status fsmbot_localizer_add_scan(fsmbot_localizer *localizer, const fsmbot_scan *scan,
                                        fsmbot_pose odometry) {
    fsmbot_scan ours;
    if (!localizer || !scan || !fsb_copy_sized(&ours, sizeof ours, scan) ||
        !fsb_scan_is_valid(&ours, localizer->input_count) || !fsb_is_sane_pose(odometry))
        return FSMBOT_E_ARGUMENT;
    fsb_scanner_input *input = &localizer->inputs[ours.scanner];
    if (fsb_deskew(&input->deskewer, &input->scanner, &ours, odometry))
        fsb_localizer_add_cloud(localizer, &input->deskewer.cloud, odometry);
    return FSMBOT_OK;
}

fsmbot_status fsmbot_localizer_add_beam(fsmbot_localizer *localizer, const fsmbot_beam *beam,
                                        fsmbot_pose odometry) {
    if (!localizer || !fsb_beam_is_valid(beam) || !fsb_is_sane_pose(odometry))
        return FSMBOT_E_ARGUMENT;
    fsb_localizer_add_beam(localizer, beam, odometry);
    return FSMBOT_OK;
}
