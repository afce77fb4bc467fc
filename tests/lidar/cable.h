// A pseudo-terminal in place of a lidar's cable.
#ifndef CABLE_H
#define CABLE_H

typedef struct cable {
    int lidar_end; // It does not block.
    char device[64];
} cable;

// Aborts if it cannot.
cable plug_in(void);

#endif
