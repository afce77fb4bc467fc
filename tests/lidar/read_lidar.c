// usage: read-lidar <BYTES
// Sends an LD06's bytes down a pseudo-terminal at its own rate, by a simulated clock, and prints
// each scan that the driver gives as a line of JSON.
#include "cable.h"

#include <fsmbot/lidar.h>
#include <stdio.h>
#include <unistd.h>

enum { STEP_MS = 8, BYTES_A_STEP = 141 };

static void print_scan(const fsmbot_scan *scan) {
    printf("{\"time_ms\": %lld, \"is_partial\": %d, \"points\": [", (long long)scan->time_ms,
           scan->is_partial);
    for (size_t i = 0; i < scan->count; i++)
        printf("%s[%.6f, %.0f, %.3f]", i ? ", " : "", scan->points[i].angle,
               scan->points[i].range * 1000, scan->points[i].age_ms);
    puts("]}");
}

int main(void) {
    const cable c = plug_in();
    const fsmbot_lidar_config config = {.size = sizeof config, .protocol = FSMBOT_LIDAR_LDROBOT};
    fsmbot_lidar *lidar;
    fsmbot_status status = fsmbot_lidar_new(c.device, &config, NULL, &lidar, NULL);
    for (int64_t now_ms = 0; status >= 0 && !feof(stdin); now_ms += STEP_MS) {
        char bytes[BYTES_A_STEP];
        const size_t count = now_ms > 0 ? fread(bytes, 1, sizeof bytes, stdin) : 0;
        if (write(c.lidar_end, bytes, count) != (ssize_t)count)
            status = FSMBOT_E_FILE;
        while (status >= 0) {
            fsmbot_scan scan = {.size = sizeof scan, .time_ms = now_ms};
            status = fsmbot_lidar_read(lidar, &scan);
            if (status != FSMBOT_OK)
                break;
            print_scan(&scan);
        }
    }
    fsmbot_lidar_free(lidar);
    return status < 0;
}
