// A world that is written out in the scenario file.
#include "scenario/scenario.h"

#include "base/maths.h"
#include "load/config/setup.h"

#include <string.h>

#define WALL_THICKNESS 0.1

typedef void shape_reader(fsb_scenario *scenario, fsb_reporter *reporter, const fsb_doc_node *node);

static void add(fsb_scenario *scenario, fsb_reporter *reporter, fsmbot_obstacle obstacle) {
    fsmbot_obstacle *added =
        fsb_check_alloc(reporter, FSB_PUSH(&scenario->env, scenario->obstacles));
    if (added)
        *added = obstacle;
}

static fsmbot_obstacle box_between(double x1, double y1, double x2, double y2) {
    return (fsmbot_obstacle){.centre = {(x1 + x2) / 2, (y1 + y2) / 2},
                             .half_width = fabs(x2 - x1) / 2,
                             .half_height = fabs(y2 - y1) / 2};
}

static void read_room(fsb_scenario *scenario, fsb_reporter *reporter, const fsb_doc_node *node) {
    fsmbot_area a;
    if (!fsb_read_area(reporter, node, "room", &a))
        return;
    const double t = WALL_THICKNESS;
    add(scenario, reporter, box_between(a.low.x - t, a.low.y - t, a.high.x + t, a.low.y));
    add(scenario, reporter, box_between(a.low.x - t, a.high.y, a.high.x + t, a.high.y + t));
    add(scenario, reporter, box_between(a.low.x - t, a.low.y, a.low.x, a.high.y));
    add(scenario, reporter, box_between(a.high.x, a.low.y, a.high.x + t, a.high.y));
}

static void read_wall(fsb_scenario *scenario, fsb_reporter *reporter, const fsb_doc_node *node) {
    double ends[4];
    if (!fsb_read_numbers(reporter, node, "walls", ends, 4))
        return;
    fsmbot_obstacle wall = box_between(ends[0], ends[1], ends[2], ends[3]);
    if ((wall.half_width == 0) == (wall.half_height == 0))
        FSB_ERROR(reporter, node->location, "bad-value",
                  "a wall is [x1, y1, x2, y2], and runs along the x axis or the y axis");
    *(wall.half_width == 0 ? &wall.half_width : &wall.half_height) = WALL_THICKNESS / 2;
    add(scenario, reporter, wall);
}

static void read_box(fsb_scenario *scenario, fsb_reporter *reporter, const fsb_doc_node *node) {
    fsmbot_area a;
    if (fsb_read_area(reporter, node, "boxes", &a))
        add(scenario, reporter, box_between(a.low.x, a.low.y, a.high.x, a.high.y));
}

static void read_post(fsb_scenario *scenario, fsb_reporter *reporter, const fsb_doc_node *node) {
    fsb_section section = fsb_section_open(reporter, node, "a post");
    fsmbot_obstacle post = {.radius = 0.1};
    fsb_require(&section, (const char *const[]){"at", NULL});
    fsb_read_point(reporter, fsb_take(&section, "at"), "at", &post.centre);
    fsb_take_number(&section, "radius", 0.001, 1000, &post.radius);
    const fsb_doc_node *label = fsb_take_text(&section, "label");
    if (label && strlen(label->text) >= sizeof post.label)
        FSB_ERROR(reporter, label->location, "limit", "a label has at most %d bytes",
                  FSMBOT_LABEL_SIZE - 1);
    else if (label)
        memcpy(post.label, label->text, strlen(label->text));
    fsb_section_close(&section);
    add(scenario, reporter, post);
}

static void read_shapes(fsb_scenario *scenario, fsb_section *section, const char *key,
                        shape_reader *read) {
    const fsb_doc_node *list = fsb_take_list(section, key);
    for (uint32_t i = 0; list && i < list->count; i++)
        read(scenario, section->reporter, fsb_item(list, i));
}

void fsb_read_inline_world(fsb_scenario *scenario, fsb_reporter *reporter,
                           const fsb_doc_node *node) {
    fsmbot_sim_config *sim = scenario->setup->sim;
    fsb_section section = fsb_section_open(reporter, node, "world");
    read_room(scenario, reporter, fsb_take(&section, "room"));
    read_shapes(scenario, &section, "walls", read_wall);
    read_shapes(scenario, &section, "boxes", read_box);
    read_shapes(scenario, &section, "posts", read_post);
    // What is written here is all there is, whatever the robot's file scatters.
    sim->random_obstacles = sim->random_labels = 0;
    sim->floor_plan_period_ms = sim->obstacle_period_ms = 0;
    fsb_take_count(&section, "numObstacles", 0, 10000, &sim->random_obstacles);
    fsb_take_count(&section, "numLabels", 0, 10000, &sim->random_labels);
    fsb_section_close(&section);
    scenario->plan = (fsmbot_floor_plan){scenario->obstacles.items, scenario->obstacles.count};
    sim->floor_plans = &scenario->plan;
    sim->floor_plan_count = 1;
    fsb_cover_floor_plan(&scenario->setup->map->grid, &scenario->plan);
}
