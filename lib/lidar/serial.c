// A lidar on a serial port. Each time that the parser has used up its bytes, all that has arrived
// is read as one batch, because the parser dates a byte by how many follow it. Requests go out one
// at a time, paced by the times that the host gives, so a read neither sleeps nor looks at a clock.
#include "base/memory.h"
#include "base/report.h"
#include "lidar/baud.h"
#include "lidar/parser.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

// Over three seconds of an LD06.
enum { BATCH_SIZE = 1 << 16 };

// A lidar that has to be started is started again after this long without a scan.
enum { PATIENCE_MS = 5000 };

// So many bytes with no scan among them are no accident.
enum { SENSELESS_BYTES = 16384 };

struct fsmbot_lidar {
    fsmbot_lidar_parser *parser; // It holds the `env`.
    char device[FSMBOT_FILE_SIZE];
    int port;
    bool has_begun, has_failed, has_warned;
    const fsb_lidar_request *request; // The next to send. NULL if the protocol has none.
    int64_t due_ms;                   // Of that, or of starting again.
    uint64_t scanned;                 // The bytes that the parser had taken at its latest scan.
    const uint8_t *next;
    size_t left;
    uint8_t batch[BATCH_SIZE];
};

static FSB_PRINTF(4, 5) void describe(const fsmbot_lidar *lidar, fsmbot_diagnostic *diagnostic,
                                      const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (diagnostic)
        fsb_describe(diagnostic, lidar->device, FSB_NOWHERE, code, format, arguments);
    va_end(arguments);
}

static void describe_errno(const fsmbot_lidar *lidar, fsmbot_diagnostic *diagnostic,
                           const char *lead) {
    const int number = errno;
    char reason[128];
    describe(lidar, diagnostic, "lidar-port", "%s: %s%s", lead,
             strerror_r(number, reason, sizeof reason) == 0 ? reason : "unknown cause",
             number == EACCES ? "; is this user in the group that owns it, such as dialout?" : "");
}

static void tell(const fsmbot_lidar *lidar, const fsmbot_diagnostic *diagnostic) {
    const fsmbot_env *env = &lidar->parser->env;
    if (env->log)
        env->log(env->log_data, diagnostic);
}

// An A1's motor runs while DTR is clear. A port with no such line, as on a Pi's header, refuses.
static void power_motor(const fsmbot_lidar *lidar, bool is_on) {
    const int line = TIOCM_DTR;
    (void)ioctl(lidar->port, is_on ? TIOCMBIC : TIOCMBIS, &line);
}

// A request that does not go out is made up for by starting again.
static bool send_request(const fsmbot_lidar *lidar, const fsb_lidar_request *request) {
    return write(lidar->port, request->bytes, request->size) == request->size;
}

static void send_due_request(fsmbot_lidar *lidar, int64_t now_ms) {
    // The host's clock may have begun again.
    if (!lidar->request || (now_ms < lidar->due_ms && now_ms >= lidar->due_ms - PATIENCE_MS))
        return;
    if (lidar->request->size == 0)
        lidar->request = lidar->parser->protocol->restart;
    const fsb_lidar_request *request = lidar->request++;
    send_request(lidar, request);
    lidar->due_ms = now_ms + (lidar->request->size ? request->wait_ms : PATIENCE_MS);
}

// False with the cause in errno if the port has gone.
static bool read_batch(fsmbot_lidar *lidar) {
    lidar->next = lidar->batch;
    while (lidar->left < BATCH_SIZE) {
        const ssize_t got = read(lidar->port, lidar->batch + lidar->left, BATCH_SIZE - lidar->left);
        if (got > 0) {
            lidar->left += (size_t)got;
        } else if (got == 0) {
            errno = ENODEV;
            return false;
        } else if (errno != EINTR) {
            return errno == EAGAIN;
        }
    }
    // In a later batch the rest would pass for new.
    return tcflush(lidar->port, TCIFLUSH) == 0;
}

static void warn_of_nonsense(fsmbot_lidar *lidar) {
    if (lidar->has_warned || lidar->parser->taken - lidar->scanned < SENSELESS_BYTES)
        return;
    lidar->has_warned = true;
    fsmbot_diagnostic warning;
    describe(lidar, &warning, "lidar-nonsense",
             "bytes arrive, but no scans; are the lidar's protocol and %lu baud right?",
             (unsigned long)lidar->parser->config.baud);
    warning.severity = FSMBOT_SEVERITY_WARNING;
    tell(lidar, &warning);
}

fsmbot_status fsmbot_lidar_read(fsmbot_lidar *lidar, fsmbot_scan *scan) {
    if (!lidar || !fsb_can_take_scan(scan))
        return FSMBOT_E_ARGUMENT;
    if (lidar->has_failed)
        return FSMBOT_E_ROBOT;
    const int64_t now_ms = scan->time_ms;
    if (!lidar->has_begun) {
        // Nothing tells how old the bytes from before the first call are.
        tcflush(lidar->port, TCIFLUSH);
        lidar->has_begun = true;
        lidar->due_ms = now_ms;
    }
    fsmbot_status status = FSMBOT_PENDING;
    if (lidar->left > 0)
        status = fsmbot_lidar_parse(lidar->parser, &lidar->next, &lidar->left, scan);
    if (status == FSMBOT_PENDING) {
        lidar->has_failed = !read_batch(lidar);
        if (lidar->has_failed) {
            fsmbot_diagnostic error;
            describe_errno(lidar, &error, "the lidar has gone");
            tell(lidar, &error);
            return FSMBOT_E_ROBOT;
        }
        status = fsmbot_lidar_parse(lidar->parser, &lidar->next, &lidar->left, scan);
    }
    if (status == FSMBOT_OK) {
        lidar->scanned = lidar->parser->taken;
        if (lidar->request && lidar->request->size == 0)
            lidar->due_ms = now_ms + PATIENCE_MS;
    }
    warn_of_nonsense(lidar);
    send_due_request(lidar, now_ms);
    return status;
}

// Eight bits, no parity, no flow control, and no byte means anything to the terminal. Without
// HUPCL, DTR stays set after the port is closed, and so an A1's motor stays off.
static bool configure(const fsmbot_lidar *lidar) {
    struct termios settings;
    if (tcgetattr(lidar->port, &settings) != 0)
        return false;
    settings.c_iflag = IGNBRK;
    settings.c_oflag = settings.c_lflag = 0;
    settings.c_cflag = CS8 | CREAD | CLOCAL;
    // With a minimum of 0, silence would read as the end of the file.
    settings.c_cc[VMIN] = 1;
    settings.c_cc[VTIME] = 0;
    // The speed shares those flags, and none would hang up.
    return cfsetispeed(&settings, B38400) == 0 && cfsetospeed(&settings, B38400) == 0 &&
           tcsetattr(lidar->port, TCSANOW, &settings) == 0 &&
           fsb_set_baud(lidar->port, lidar->parser->config.baud);
}

static bool open_port(fsmbot_lidar *lidar, const char *device, fsmbot_diagnostic *error) {
    lidar->port = open(device, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (lidar->port < 0)
        describe_errno(lidar, error, "cannot open the lidar's port");
    else if (!isatty(lidar->port))
        describe(lidar, error, "lidar-port", "this is not a serial port");
    else if (flock(lidar->port, LOCK_EX | LOCK_NB) != 0)
        describe(lidar, error, "lidar-port", "the lidar's port is in use already");
    else if (!configure(lidar))
        describe_errno(lidar, error, "cannot set the port's speed and form");
    else
        return true;
    return false;
}

static void release(fsmbot_lidar *lidar) {
    fsmbot_lidar_parser *parser = lidar->parser;
    if (lidar->port >= 0)
        close(lidar->port);
    fsb_release(&parser->env, lidar);
    fsmbot_lidar_parser_free(parser);
}

fsmbot_status fsmbot_lidar_new(const char *device, const fsmbot_lidar_config *config,
                               const fsmbot_env *env, fsmbot_lidar **out,
                               fsmbot_diagnostic *error) {
    if (out)
        *out = NULL;
    if (!out || !device)
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    fsmbot_lidar_parser *parser;
    const fsmbot_status status = fsmbot_lidar_parser_new(config, env, &parser, error);
    if (status != FSMBOT_OK)
        return status;
    fsmbot_lidar *lidar = fsb_allocate(&parser->env, 1, sizeof *lidar);
    if (!lidar) {
        fsmbot_lidar_parser_free(parser);
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    }
    lidar->parser = parser;
    lidar->request = parser->protocol->start;
    strncpy(lidar->device, device, sizeof lidar->device - 1);
    if (!open_port(lidar, device, error)) {
        release(lidar);
        return FSMBOT_E_FILE;
    }
    if (lidar->request)
        power_motor(lidar, true);
    *out = lidar;
    return FSMBOT_OK;
}

void fsmbot_lidar_free(fsmbot_lidar *lidar) {
    if (!lidar)
        return;
    const fsb_lidar_request *request = lidar->parser->protocol->stop;
    if (request)
        power_motor(lidar, false);
    for (; request && request->size && send_request(lidar, request); request++)
        nanosleep(&(struct timespec){.tv_nsec = request->wait_ms * 1000000L}, NULL);
    release(lidar);
}
