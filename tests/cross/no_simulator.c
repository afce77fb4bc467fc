// Takes the simulator's place in an image that is only weighed.
#include <fsmbot/sim.h>

fsmbot_status fsmbot_sim_new(const fsmbot_sim_config *config, const fsmbot_env *env,
                             fsmbot_sim **out, fsmbot_diagnostic *error) {
    (void)config, (void)env, (void)out, (void)error;
    return FSMBOT_E_ROBOT;
}

const fsmbot_hal *fsmbot_sim_hal(const fsmbot_sim *sim) {
    (void)sim;
    return NULL;
}

void fsmbot_sim_free(fsmbot_sim *sim) {
    (void)sim;
}
