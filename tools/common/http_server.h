// An HTTP server for things that move a robot. It has no thread: requests are answered inside
// http_serve(). No route sees one whose Host, Origin, token or size is wrong.
#ifndef HTTP_SERVER_H
#define HTTP_SERVER_H

#include "common/cli.h"

#include <jansson.h>

enum { LISTEN_OPTION = 1024, PORT_OPTION, TOKEN_FILE_OPTION, ALLOW_HOST_OPTION };

// clang-format off
#define HTTP_OPTIONS                                            \
    {"listen", required_argument, NULL, LISTEN_OPTION},         \
    {"port", required_argument, NULL, PORT_OPTION},             \
    {"token-file", required_argument, NULL, TOKEN_FILE_OPTION}, \
    {"allow-host", required_argument, NULL, ALLOW_HOST_OPTION}

#define HTTP_OPTIONS_HELP                                                                       \
    "  --listen ADDRESS        the numeric address to bind (default: 127.0.0.1)\n"              \
    "  --port N                the port; 0 takes a free one (default: 8420)\n"                  \
    "  --token-file FILE       its first line is the token (default: a random one, printed)\n"  \
    "  --allow-host NAME       another name that clients may call this server (repeatable)\n"
// clang-format on

typedef struct http_options {
    const char *address, *port, *token_file; // NULL for the default.
    const char *hosts[16];
    size_t host_count;
} http_options;

typedef struct http_reply {
    unsigned status;
    const char *content_type;
    char *body; // From malloc(); the server frees it.
    size_t size;
} http_reply;

typedef struct http_route {
    const char *method, *path;
    http_reply (*answer)(void *data, const char *body, size_t size);
} http_route;

// Part of a page. A browser fetches these before it can send a token, so they need none.
typedef struct http_file {
    const char *path, *content_type;
    const unsigned char *bytes;
    size_t size;
} http_file;

typedef struct http_server http_server;

bool is_http_option(int option);

// PROCEED, or the exit status of a fault that has been printed. `name` is the command's.
int take_http_option(int option, const char *name, http_options *options);

// Says why it returns NULL. `routes` and `files`, which may be NULL, are ended by one with no path.
// The arguments must outlive the server.
http_server *http_open(const http_options *options, const http_route *routes,
                       const http_file *files, void *data);

// Prints the URL, and the token if the server made one.
void http_announce(const http_server *server);

// Answers what has come, or waits up to `wait_ms` for something to.
void http_serve(http_server *server, int32_t wait_ms);

void http_close(http_server *server);

// It releases `value`.
http_reply http_json(unsigned status, json_t *value);
http_reply http_error(unsigned status, const char *code, const char *text);

#endif
