#include "scenario/terms.h"

const char *const fsb_measure_names[FSB_MEASURE_COUNT] = {"x",
                                                          "y",
                                                          "yawDeg",
                                                          "speed",
                                                          "distance",
                                                          "contacts",
                                                          "dockings",
                                                          "poseError",
                                                          "yawErrorDeg",
                                                          "uncertainty",
                                                          "fallen",
                                                          "lost",
                                                          "powerOff",
                                                          "commandedSpeed",
                                                          "frontBumper",
                                                          "rearBumper",
                                                          "frontBlocked",
                                                          "rearBlocked",
                                                          "errands",
                                                          "arrived",
                                                          "falseSuccesses",
                                                          "mapped",
                                                          "trueWalls",
                                                          "swept",
                                                          "overlap"};

const char *const fsb_outcome_names[4] = {"running", "success", "failure", "skipped"};
