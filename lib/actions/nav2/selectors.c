// Nav2's selectors, which choose a plugin by name while a tree runs.
//
// An entry of the root's blackboard takes the place of each one's topic. There is one planner and
// one controller here, so the name matters only to scripts, to a Switch and to a host's own nodes.
#include "actions/nav2/nodes.h"

enum { SELECTION, DEFAULT, SELECTED };

static int32_t step(fsmbot_context *context, void *state) {
    (void)state;
    for (size_t port = SELECTION; port <= DEFAULT; port++) {
        const fsmbot_value name = fsmbot_context_get(context, port);
        if (name.type != FSMBOT_TEXT || name.as.text[0] == '\0')
            continue;
        // It is ticked in every step, and a write would be recorded each time.
        const fsmbot_value old = fsmbot_context_get(context, SELECTED);
        if (old.type != FSMBOT_TEXT || strcmp(old.as.text, name.as.text) != 0)
            fsmbot_context_set(context, SELECTED, name);
        return FSMBOT_SUCCESS;
    }
    return FSMBOT_FAILURE;
}

// clang-format off
#define SELECTOR(key, name, what) \
    static const fsmbot_port key##_ports[] = { \
        FSB_INPUT("selection", FSMBOT_TEXT, 0, "{@" #key "_selector}", \
                  "Once it has a value, that is the choice. It takes the place of Nav2's topic."), \
        FSB_INPUT("default_" #key, FSMBOT_TEXT, 0, NULL, "It is the choice until then."), \
        FSB_OUTPUT("selected_" #key, FSMBOT_TEXT, "", "It receives the choice."), \
        FSB_IGNORED("topic_name", FSMBOT_UNSET), \
    }; \
    const fsmbot_action fsb_##key##_selector_action = {FSB_NAV2_ACTION( \
        name, key##_ports, step, \
        "It writes the name of the " what " to use. The built-in nodes have only one " what \
        ", and ignore the name.\nsuccess: It has written a name.\n" \
        "failure: There is neither a selection nor a default.")}
// clang-format on

SELECTOR(planner, "PlannerSelector", "planner");
SELECTOR(controller, "ControllerSelector", "controller");
SELECTOR(smoother, "SmootherSelector", "smoother");
SELECTOR(goal_checker, "GoalCheckerSelector", "goal checker");
SELECTOR(progress_checker, "ProgressCheckerSelector", "progress checker");
SELECTOR(path_handler, "PathHandlerSelector", "path handler");
