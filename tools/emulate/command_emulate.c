// `fsmbot emulate`: a simulated Wheelly on the wire.
#include "common/outputs.h"
#include "common/pace.h"
#include "emulate/emulator.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: fsmbot emulate [OPTION]...\n"
    "Plays a Wheelly in a simulated room, for 'fsmbot run' or any other host to drive.\n"
    "With no file it is a sonar Wheelly on TCP at 127.0.0.1:2222.\n\n"
    "The robot\n"
    "      --robot FILE       the host's robot file, for the body, protocol, ports and ids\n"
    "  -c, --config FILE      an executor file that names one\n"
    "      --host ADDRESS     where to listen, or the broker; only this option leaves loopback\n"
    "      --port N           the robot's port, or the broker's\n"
    "      --camera-port N    the QR service's port on TCP\n"
    "      --delay MS         how long a message takes, each way (default: 0)\n"
    "      --drift METRES     a wheel's odometry error after a metre (standard deviation)\n"
    "      --noise METRES     a range reading's error (standard deviation)\n\n"
    "The room\n"
    "      --world FILE       a floor plan, a ROS map or a Moving AI map (default: a 10 m square)\n"
    "      --obstacles N      placed at random (default: 0)\n"
    "      --labels N         the same, labelled A (default: 1, or 0 with --world)\n"
    "      --seed N           for the room and the noise\n\n"
    "The run\n"
    "  -t, --time SECONDS     robot time to run for (default: until interrupted)\n"
    "      --speed X          run at X times real time; give the host the same\n"
    "      --trace FILE       write a JSON line for each command, with the true pose\n\n"
    "SIGUSR1 reboots the robot.\n";

// The firmware's own port is SSH's on any other machine.
enum { UNPRIVILEGED_PORT = 2222 };

enum { PORT, CAMERA_PORT, DELAY, DRIFT, NOISE, OBSTACLES, LABELS, TIME, SPEED, NUMBER_COUNT };
enum { FIRST_NUMBER = 256, ROBOT = FIRST_NUMBER + NUMBER_COUNT, HOST, WORLD, SEED, TRACE };

static const struct {
    const char *option, *wanted;
    double min, max;
} numbers[NUMBER_COUNT] = {[PORT] = {"--port", "a port number", 0, UINT16_MAX},
                           [CAMERA_PORT] = {"--camera-port", "a port number", 0, UINT16_MAX},
                           [DELAY] = {"--delay", "milliseconds, up to 10000", 0, 10000},
                           [DRIFT] = {"--drift", "metres, up to 1", 0, 1},
                           [NOISE] = {"--noise", "metres, up to 10", 0, 10},
                           [OBSTACLES] = {"--obstacles", "a count, up to 10000", 0, 10000},
                           [LABELS] = {"--labels", "a count, up to 10000", 0, 10000},
                           [TIME] = {"--time", "a number of seconds", 0, 1e12},
                           [SPEED] = {"--speed", "a number from 0.001 to 1000", 0.001, 1000}};

static const struct option long_options[] = {
    {"help", no_argument, NULL, 'h'},
    {"config", required_argument, NULL, 'c'},
    {"robot", required_argument, NULL, ROBOT},
    {"host", required_argument, NULL, HOST},
    {"world", required_argument, NULL, WORLD},
    {"seed", required_argument, NULL, SEED},
    {"trace", required_argument, NULL, TRACE},
    {"time", required_argument, NULL, 't'},
    {"port", required_argument, NULL, FIRST_NUMBER + PORT},
    {"camera-port", required_argument, NULL, FIRST_NUMBER + CAMERA_PORT},
    {"delay", required_argument, NULL, FIRST_NUMBER + DELAY},
    {"drift", required_argument, NULL, FIRST_NUMBER + DRIFT},
    {"noise", required_argument, NULL, FIRST_NUMBER + NOISE},
    {"obstacles", required_argument, NULL, FIRST_NUMBER + OBSTACLES},
    {"labels", required_argument, NULL, FIRST_NUMBER + LABELS},
    {"speed", required_argument, NULL, FIRST_NUMBER + SPEED},
    {0}};

typedef struct emulate_options {
    fsmbot_setup_files files;
    const char *host, *trace;
    uint64_t seed;
    bool has_seed;
    double values[NUMBER_COUNT];
    bool is_given[NUMBER_COUNT];
} emulate_options;

static volatile sig_atomic_t wants_reboot;

static void on_reboot_signal(int signal) {
    (void)signal;
    wants_reboot = 1;
}

static int take_number(emulate_options *options, int index) {
    options->is_given[index] = true;
    return expect_option(
        parse_number(optarg, numbers[index].min, numbers[index].max, &options->values[index]),
        "emulate", numbers[index].option, numbers[index].wanted);
}

static int take_option(int option, emulate_options *options) {
    switch (option) {
    case 'h': fputs(help, stdout); return EXIT_DONE;
    case 'c': options->files.executor = optarg; break;
    case 't': return take_number(options, TIME);
    case ROBOT: options->files.robot = optarg; break;
    case WORLD: options->files.world = optarg; break;
    case HOST: options->host = optarg; break;
    case TRACE: options->trace = optarg; break;
    case SEED:
        options->has_seed = true;
        return expect_option(parse_seed(optarg, &options->seed), "emulate", "--seed",
                             "a whole number");
    default:
        return option >= FIRST_NUMBER ? take_number(options, option - FIRST_NUMBER) : EXIT_USAGE;
    }
    return PROCEED;
}

static double value_or(const emulate_options *options, int index, double fallback) {
    return options->is_given[index] ? options->values[index] : fallback;
}

static bool is_loopback(const char *host) {
    struct in_addr address;
    return strcmp(host, "localhost") == 0 || strcmp(host, "::1") == 0 ||
           (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

static bool choose_address(const emulate_options *options, const fsmbot_setup *setup,
                           fsmbot_wheelly_config *address) {
    if (setup->wheelly)
        *address = *setup->wheelly;
    const bool is_local = address->host && is_loopback(address->host);
    // On the broker of a real robot it would answer in that robot's name.
    if (address->robot_id && !is_local && !options->host) {
        input_error("the file's broker, %s, is not on this machine; name one with --host",
                    address->host);
        return false;
    }
    if (!address->port)
        address->port = address->robot_id ? fsb_default_port(address) : UNPRIVILEGED_PORT;
    if (!address->camera_port)
        address->camera_port = FSB_CAMERA_PORT;
    address->host = options->host ? options->host : is_local ? address->host : "127.0.0.1";
    address->port = (int32_t)value_or(options, PORT, address->port);
    address->camera_port = (int32_t)value_or(options, CAMERA_PORT, address->camera_port);
    return true;
}

static const fsmbot_sim_config *furnish(const emulate_options *options, const fsmbot_setup *setup) {
    fsmbot_sim_config *world = setup->sim ? setup->sim : setup->stand_in;
    const int32_t labels = setup->sim ? world->random_labels : !options->files.world;
    world->random_labels = (int32_t)value_or(options, LABELS, labels);
    world->random_obstacles = (int32_t)value_or(options, OBSTACLES, world->random_obstacles);
    world->odometry_drift = value_or(options, DRIFT, world->odometry_drift);
    world->range_noise = value_or(options, NOISE, world->range_noise);
    if (options->has_seed)
        world->world_seed = world->robot_seed = options->seed;
    return world;
}

static void play(emulator *e, const emulate_options *options) {
    const double speed = value_or(options, SPEED, 1), end_ms = value_or(options, TIME, 1e12) * 1000;
    const double began = wall_seconds();
    while (!is_interrupted() && (double)e->firmware.now_ms < end_ms) {
        const int64_t next_ms = e->firmware.now_ms + e->firmware.tick_ms;
        sleep_until(began + (double)next_ms / 1000 / speed);
        if (wants_reboot) {
            wants_reboot = 0;
            emulator_reboot(e);
        }
        emulator_step(e, next_ms);
    }
    const fsmbot_truth *truth = fsmbot_sim_truth(e->firmware.sim);
    printf("%.1f s of robot time: drove %.2f m, bumped %" PRId64 " times, ended at %.2f, %.2f\n",
           (double)e->firmware.now_ms / 1000, truth->distance, truth->contacts, truth->pose.x,
           truth->pose.y);
}

static int emulate(const emulate_options *options, const fsmbot_setup *setup) {
    if (strcmp(setup->robot_class, "Robot") == 0)
        return input_error("only a Wheelly can be emulated, and this file has class Robot");
    emulator *e = allocate(1, sizeof *e);
    e->delay_ms = llround(value_or(options, DELAY, 0));
    e->env = &printing_env;
    const bool is_open =
        choose_address(options, setup, &e->address) && claim_report(options->trace, TRACE_REPORT) &&
        emulator_open(e, furnish(options, setup)) && open_output(options->trace, &e->trace);
    if (is_open)
        play(e, options);
    emulator_close(e);
    const bool is_written = close_output(options->trace, &e->trace);
    free(e);
    if (!is_open)
        return EXIT_BAD_INPUT;
    return !is_written ? EXIT_FAULT : is_interrupted() ? EXIT_INTERRUPTED : EXIT_DONE;
}

static int execute(int argc, char **argv) {
    emulate_options options = {.files = FSMBOT_INIT(fsmbot_setup_files)};
    for (int option; (option = next_option(argc, argv, "hc:t:", long_options)) != -1;) {
        const int status = take_option(option, &options);
        if (status != PROCEED)
            return status;
    }
    if (optind < argc)
        return usage_error(argv[0], "unexpected '%s'; a robot file goes after --robot",
                           argv[optind]);
    const fsmbot_load_options load = reading_options();
    fsmbot_setup *setup;
    if (fsmbot_setup_load(&options.files, &load, &setup, NULL) != FSMBOT_OK)
        return EXIT_BAD_INPUT;
    catch_interrupts();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_reboot_signal}, NULL);
    const int status = emulate(&options, setup);
    fsmbot_setup_free(setup);
    return status;
}

const command emulate_command = {"emulate", execute, "play a Wheelly on TCP or MQTT"};
