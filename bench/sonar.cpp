// A sonar reading into the map, against the plain loop over the cone's bounding box.
#include "bench.hpp"

namespace {

constexpr int side = 256, readings = 64, rounds = 500;
constexpr double cell = 0.05, half_angle = 15 * M_PI / 180, reach = 3;

// Clamped log-odds, with a dot product to tell whether a cell is in the cone.
struct plain_map {
    std::vector<float> odds = std::vector<float>(side * side);

    void add(const fsmbot_beam &beam) {
        const auto x0 = static_cast<float>(beam.from.x / cell),
                   y0 = static_cast<float>(beam.from.y / cell);
        const auto ax = static_cast<float>(std::cos(beam.from.yaw)),
                   ay = static_cast<float>(std::sin(beam.from.yaw));
        const auto range = static_cast<float>(beam.distance / cell),
                   cosine = static_cast<float>(std::cos(half_angle));
        const float outer = range + 0.8F, inner = range - 0.6F;
        float left = x0, right = x0, bottom = y0, top = y0;
        for (const double angle :
             {beam.from.yaw - half_angle, beam.from.yaw, beam.from.yaw + half_angle}) {
            const float x = x0 + outer * static_cast<float>(std::cos(angle)),
                        y = y0 + outer * static_cast<float>(std::sin(angle));
            left = std::min(left, x), right = std::max(right, x);
            bottom = std::min(bottom, y), top = std::max(top, y);
        }
        for (int y = std::max(static_cast<int>(bottom) - 1, 0);
             y <= std::min(static_cast<int>(top) + 1, side - 1); y++)
            for (int x = std::max(static_cast<int>(left) - 1, 0);
                 x <= std::min(static_cast<int>(right) + 1, side - 1); x++) {
                const float dx = static_cast<float>(x) + 0.5F - x0,
                            dy = static_cast<float>(y) + 0.5F - y0;
                const float squared = dx * dx + dy * dy, ahead = dx * ax + dy * ay;
                if (squared > outer * outer || ahead <= 0 ||
                    ahead * ahead < squared * cosine * cosine)
                    continue;
                float &value = odds[static_cast<size_t>(y * side + x)];
                value = std::clamp(value + (squared < inner * inner ? -0.4F : 0.85F), -2.F, 3.5F);
            }
    }
};

void compare(double distance) {
    fsmbot_radar_map_config config = FSMBOT_INIT(fsmbot_radar_map_config);
    config.grid = {side, side, cell, {0, 0}};
    fsmbot_radar_map *map = nullptr;
    require(fsmbot_radar_map_new(&config, nullptr, &map, nullptr) == FSMBOT_OK, "no map");
    plain_map peer;
    // A sweep all round, with every echo at one distance.
    std::vector<fsmbot_beam> beams;
    beams.reserve(readings);
    for (int i = 0; i < readings; i++)
        beams.push_back(
            {{6.41, 6.37, 2 * M_PI * i / readings + 0.01}, half_angle, reach, distance});
    int64_t now_ms = 0;
    const auto [ours, theirs] = race(
        rounds,
        [&] {
            for (const fsmbot_beam &beam : beams)
                if (fsmbot_radar_map_add_beam(map, &beam, now_ms += 100) != FSMBOT_OK)
                    throw std::runtime_error("a beam was refused");
        },
        [&] {
            for (const fsmbot_beam &beam : beams)
                peer.add(beam);
        });
    int differing = 0, known = 0;
    for (int i = 0; i < side * side; i++) {
        const int32_t state = fsmbot_radar_map_cell(map, i % side, i / side);
        const float odds = peer.odds[static_cast<size_t>(i)];
        known += odds != 0;
        differing += state != (odds == 0  ? FSMBOT_CELL_UNKNOWN
                               : odds < 0 ? FSMBOT_CELL_EMPTY
                                          : FSMBOT_CELL_HINDERED);
    }
    require(differing * 100 < known, "the two maps differ");
    std::printf("| %.2f | %.2f | %.2f | %.2f |\n", distance, ours / readings / 1000,
                theirs / readings / 1000, theirs / ours);
    fsmbot_radar_map_free(map);
}

} // namespace

void bench_sonar(const std::string &) {
    std::puts("| Echo at, m | libfsmbot us | Plain loop us | Times faster |\n|--:|--:|--:|--:|");
    for (const double distance : {0.47, 1.47, 2.97})
        compare(distance);
    std::printf(
        "\nOne reading of a 30 degree sonar, on 5 cm cells. The plain loop is this "
        "benchmark's own, and no other\nproject's: it tests each cell of the cone's bounding "
        "box, and neither dates cells nor ages them.\nThe rivals take turns, and each has "
        "its best of %d sweeps, in CPU time.\n",
        rounds);
}
